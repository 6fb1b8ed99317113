#!/usr/bin/env bash
# The code in the manual compiles, and its links lead somewhere.
. "$top_srcdir/t/tap.sh"
command -v "$PYTHON" >/dev/null || tap_skip_all "needs Python"
"$PYTHON" -B "$top_srcdir/t/docs/blocks.py" "$top_srcdir"/*.md "$top_srcdir"/docs/*.md
