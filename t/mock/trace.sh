#!/usr/bin/env bash
# The timeline that the option trace writes.
. "${top_srcdir:?}/t/tap.sh"

command -v python3 >/dev/null || tap_skip_all "python3 reads the JSON"

# holds EXPRESSION: it is true of the trace, in Python.
holds() {
    python3 - "$scratch"/a\ trace-[0-9]*.json "$1" <<'END'
import json, sys
events = json.load(open(sys.argv[1], encoding="utf-8"))
slices = [e for e in events if e["ph"] == "X"]
tracks = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
def slice_at(point: dict) -> str:
    return next(s["name"] for s in slices if (s["tid"], s["ts"]) == (point["tid"], point["ts"]))
starts, ends = ({e["id"]: slice_at(e) for e in events if e["ph"] == kind} for kind in "sf")
arrows = {(starts[key], ends[key]) for key in starts.keys() | ends.keys()}
print(tracks, arrows, [s["name"] for s in slices])
sys.exit(not eval(sys.argv[2]))
END
}

ok "a program runs with a trace" run t/mock/traced "$scratch/a trace-%p.json"
ok "work is named by its kind, kernel or label" holds \
    '{s["name"] for s in slices} == {"fill", "filled", "callback", "store", "consumer", "mark"}'
ok "each slice is on a named track" holds 'all(s["tid"] in tracks for s in slices)'
ok "any label stays text" holds '"stream 2: \"a\\b\"\n\xe9 \xed\xa0" in tracks.values()'
ok "an arrow shows a wait for an event" holds '("filled", "callback") in arrows'
ok "and each edge of a graph" holds '{("mark", "store"), ("consumer", "mark")} <= arrows'
ok "slices of one track do not overlap" holds \
    'all(a["ts"] + a["dur"] <= b["ts"] + 0.001 for a in slices for b in slices if a["tid"] == b["tid"] and a["ts"] < b["ts"])'
ok "a finding is marked" holds '[e["name"] for e in events if e["ph"] == "i"] == ["leak"]'
tap_done
