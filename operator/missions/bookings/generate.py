"""Prints bookings for two rooms."""

import json
import random
import sys

draw = random.Random(int(sys.argv[1]))
starts = [draw.randrange(700_000) for _ in range(5000)]
bookings = [
    {
        "room": draw.choice(["east", "west"]),
        "start": start,
        "end": start + draw.randint(1, 120),
    }
    for start in starts
]
json.dump(bookings, sys.stdout)
