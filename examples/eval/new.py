"""Answers each line with the date in it. It takes the day to come first, and knows short months."""

import sys
from datetime import datetime

FORMATS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %B %Y", "%b %d, %Y"]


def parse(text: str) -> str:
    for layout in FORMATS:
        try:
            return datetime.strptime(text.strip(), layout).date().isoformat()
        except ValueError:
            continue
    return "unknown"


for line in sys.stdin:
    print(parse(line), flush=True)
