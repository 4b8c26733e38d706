"""Answers each line with the date in it. It takes the month to come first."""

import sys
from datetime import datetime

FORMATS = ["%Y-%m-%d", "%m/%d/%Y", "%d/%m/%Y", "%d %B %Y"]


def parse(text: str) -> str:
    for layout in FORMATS:
        try:
            return datetime.strptime(text.strip(), layout).date().isoformat()
        except ValueError:
            continue
    return "unknown"


for line in sys.stdin:
    print(parse(line), flush=True)
