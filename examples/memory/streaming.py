"""Adds up each shop's sales, one line at a time."""

import sys

totals: dict[str, int] = {}
for line in sys.stdin:
    shop, amount = line.split(",")
    totals[shop] = totals.get(shop, 0) + int(amount)
print(sorted(totals.items()))
