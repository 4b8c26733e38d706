"""Places the jobs by their due times, and swaps two while that makes them less late."""

import json
import sys
from typing import Any

Job = dict[str, Any]


def place(jobs: list[Job]) -> tuple[int, list[dict[str, Any]]]:
    """Gives how late the jobs are in all, and the times of their operations."""
    free: dict[str, int] = {}
    late, slots = 0, []
    for job in jobs:
        end = 0
        for number, operation in enumerate(job["operations"]):
            machine = operation["machine"]
            start = max(end, free.get(machine, 0))
            end = free[machine] = start + operation["duration"]
            slot = {"job": job["id"], "operation": number, "machine": machine}
            slots.append(slot | {"start": start, "end": end})
        late += max(0, end - job.get("due", end))
    return late, slots


def solve(jobs: list[Job]) -> list[dict[str, Any]]:
    order = sorted(jobs, key=lambda job: job.get("due", sys.maxsize))
    least = place(order)[0]
    for _ in range(3 if len(order) < 100 else 0):
        for first in range(len(order)):
            for second in range(first):
                other = order.copy()
                other[first], other[second] = other[second], other[first]
                if (late := place(other)[0]) < least:
                    order, least = other, late
    return place(order)[1]


if __name__ == "__main__":
    print(json.dumps({"operations": solve(json.load(sys.stdin)["work"]["jobs"])}))
