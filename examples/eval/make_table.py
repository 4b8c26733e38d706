"""Prints a table of dates as people write them, each with the date that was meant."""

import csv
import random
import sys
from datetime import date, timedelta

STYLES = {
    "iso": ["%Y-%m-%d"],
    "slashes": ["%d/%m/%Y"] * 19 + ["%m/%d/%Y"],
    "words": ["%d %B %Y", "%b %d, %Y"],
}

random.seed(1)
table = csv.writer(sys.stdout)
table.writerow(["written", "meant", "style"])
for days in random.sample(range(20_000), 1000):
    day, style = date(1970, 1, 1) + timedelta(days), random.choice(list(STYLES))
    table.writerow([day.strftime(random.choice(STYLES[style])), day.isoformat(), style])
