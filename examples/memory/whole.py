"""Adds up each shop's sales, after reading them all."""

import sys

sales = [line.split(",") for line in sys.stdin.readlines()]
totals: dict[str, int] = {}
for shop, amount in sales:
    totals[shop] = totals.get(shop, 0) + int(amount)
print(sorted(totals.items()))
