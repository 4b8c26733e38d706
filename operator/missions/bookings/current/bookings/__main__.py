"""Reads a JSON list of bookings, and prints each room's busy spans."""

import json
import sys

from bookings.spans import merge

rooms: dict[str, list[tuple[int, int]]] = {}
for booking in json.load(sys.stdin):
    if booking["end"] <= booking["start"]:
        sys.exit(f"this booking does not end after its start: {booking}")
    rooms.setdefault(booking["room"], []).append((booking["start"], booking["end"]))
json.dump({room: merge(spans) for room, spans in rooms.items()}, sys.stdout)
