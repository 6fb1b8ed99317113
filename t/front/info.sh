#!/usr/bin/env bash
# anygpu-info, as text and as JSON.
. "${top_srcdir:?}/t/tap.sh"

unset ANYGPU_BACKEND
info() { run "$top_builddir/tools/anygpu-info" "$@"; }
with() { ANYGPU_BACKEND=$1 "${@:2}"; }

# holds EXPRESSION: it is true of the JSON, where `cuda` and `mock` are the backends.
holds() {
    info --json | python3 -c 'import json, sys
cuda, mock = json.load(sys.stdin)["backends"]
sys.exit(not eval(sys.argv[1]))' "$1"
}

prints "the text names the mock" "backend mock" info
prints "and its limits" "max_threads_per_block" info
ok "the JSON gives limits as numbers" holds 'mock["devices"][0]["max_block"] == [1024, 1024, 64]'
ok "and capabilities as booleans" holds 'mock["devices"][0]["capabilities"]["managed_memory"] is True'
ok "no device takes device-updatable nodes" holds 'not mock["devices"][0]["attributes"]["device_updatable"]'
ok "a backend has devices or a reason" holds 'cuda["devices"] if cuda["available"] else cuda["reason"]'
ok "ANYGPU_BACKEND's options count" with ' Mock : Devices = 3 ' holds 'len(mock["devices"]) == 3'
ok "devices have distinct UUIDs" with mock:devices=3 holds 'len({d["uuid"] for d in mock["devices"]}) == 3'
fails "a bad ANYGPU_BACKEND is named" "in ANYGPU_BACKEND: unknown backend 'moc'" with moc info
prints "--help" "usage: anygpu-info" info --help
prints "--version" "anygpu-info 0." info --version
fails "an unknown option" "usage: anygpu-info" info --jason
fails "a stray argument" "unexpected argument 'mock'" info mock
tap_done
