"""Calls a task's `solve` with each list of arguments, and prints one line for each."""

import json
import os
import sys
import types

task = json.loads(sys.stdin.buffer.read())
# What the code prints goes to stderr, so that it is not taken for an answer.
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)

module = sys.modules["candidate"] = types.ModuleType("candidate")
exec(compile(task["code"], "candidate", "exec"), vars(module))  # noqa: S102
if not callable(vars(module).get("solve")):
    sys.exit("it defines no function `solve`")
for arguments in task["calls"]:
    try:
        line = json.dumps({"value": module.solve(*arguments)}, allow_nan=False)
    except Exception as error:  # noqa: BLE001
        line = json.dumps({"error": f"{type(error).__name__}: {error}"})
    print(line, file=answers, flush=True)
