"""Prints the least makespan that CP-SAT finds for a schedule task in so many seconds."""

import json
import sys
from collections import defaultdict
from pathlib import Path

from ortools.sat.python import cp_model  # type: ignore[import-not-found]

jobs = json.loads(Path(sys.argv[1]).read_text())["work"]["jobs"]
longest = sum(step["duration"] for job in jobs for step in job["operations"])
model = cp_model.CpModel()
makespan = model.new_int_var(0, longest, "")
on_machine = defaultdict(list)
for job in jobs:
    ready = 0
    for step in job["operations"]:
        start = model.new_int_var(0, longest, "")
        model.add(start >= ready)
        ready = start + step["duration"]
        interval = model.new_fixed_size_interval_var(start, step["duration"], "")
        on_machine[step["machine"]].append(interval)
    model.add(makespan >= ready)
for intervals in on_machine.values():
    model.add_no_overlap(intervals)
model.minimize(makespan)

solver = cp_model.CpSolver()
# With less time it may find no schedule at all.
solver.parameters.max_time_in_seconds = max(float(sys.argv[2]), 0.5)
has_schedule = solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE)
print(solver.objective_value if has_schedule else "inf")
