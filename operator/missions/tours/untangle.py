"""Reverses stretches of the greedy tour for as long as that shortens it, which is known as 2-opt."""

from itertools import combinations

from nearest import gap, greedy_tour

tour, is_shrinking = greedy_tour(), True
while is_shrinking:
    is_shrinking = False
    for first, last in combinations(range(1, len(tour)), 2):
        before, after = tour[first - 1], tour[(last + 1) % len(tour)]
        kept = gap(before, tour[first]) + gap(tour[last], after)
        if gap(before, tour[last]) + gap(tour[first], after) < kept - 1e-9:
            tour[first : last + 1] = reversed(tour[first : last + 1])
            is_shrinking = True
print(*tour)
