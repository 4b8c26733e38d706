"""Prints a schedule task: a few long orders with time to spare, and short urgent ones."""

import json
import random
import sys

MACHINES = ["saw", "lathe", "mill", "paint"]

draw = random.Random(int(sys.argv[1]))
jobs = []
for number in range(9):
    is_long = number % 3 == 0
    route = draw.sample(MACHINES, 4 if is_long else 2)
    times = [draw.randint(9, 20) if is_long else draw.randint(1, 5) for _ in route]
    jobs.append(
        {
            "id": f"order-{number}",
            "due": sum(times) * 3 if is_long else sum(times) + draw.randint(0, 4),
            "operations": [
                {"machine": machine, "duration": time}
                for machine, time in zip(route, times, strict=True)
            ],
        }
    )
work = {"kind": "schedule", "jobs": jobs}
print(json.dumps({"goal": "Plan the orders", "work": work, "generations": 1}))
