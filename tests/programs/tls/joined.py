"""Usage: joined.py NAME. Joins the dumps of the calls of that name in JSON. All must be whole, and of one socket."""
import json
import sys

calls = [call for call in map(json.loads, sys.stdin) if call["type"] == "lost" or call["name"] == sys.argv[1]]
moved = [call for call in calls if call["type"] == "lost" or (call["ret"] or 0) > 0]
assert len({call["args"]["fd"] for call in moved}) == 1 and moved[0]["args"]["fd"] != "?"
for call in moved:
    text = bytes.fromhex(call["dump"][0]["hex"])
    assert len(text) == call["ret"]
    sys.stdout.buffer.write(text)
