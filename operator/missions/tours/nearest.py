"""Always goes on to the nearest town that it has not visited."""

import math
import sys

TOWNS = [[int(word) for word in line.split()] for line in sys.stdin]


def gap(one: int, other: int) -> float:
    """The distance between two towns."""
    return math.dist(TOWNS[one], TOWNS[other])


def greedy_tour() -> list[int]:
    """The towns in the order of their visits."""
    tour, left = [0], list(range(1, len(TOWNS)))
    while left:
        tour.append(min(left, key=lambda town: gap(tour[-1], town)))
        left.remove(tour[-1])
    return tour


if __name__ == "__main__":
    print(*greedy_tour())
