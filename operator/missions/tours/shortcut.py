"""Drops the end of the greedy tour if it is a long way off."""

from nearest import gap, greedy_tour

tour = greedy_tour()
while len(tour) > 2 and gap(tour[-2], tour[-1]) > 150:
    tour.pop()
print(*tour)
