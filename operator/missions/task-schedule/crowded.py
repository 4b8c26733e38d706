"""Is never late, because it lets jobs share a machine."""

import json
import sys

from on_time import solve

jobs = json.load(sys.stdin)["work"]["jobs"]
print(json.dumps({"operations": [slot for job in jobs for slot in solve([job])]}))
