"""Prints the length of a tour, or exits with 1 unless it visits each town once."""

import math
import sys
from pathlib import Path

towns = [
    [int(word) for word in line.split()]
    for line in Path(sys.argv[1]).read_text().splitlines()
]
visits = Path(sys.argv[2]).read_bytes().split()
if sorted(visits) != sorted(b"%d" % town for town in range(len(towns))):
    sys.exit(
        f"{len(visits)} visits, which are not one to each of the {len(towns)} towns"
    )
stops = [towns[int(visit)] for visit in visits]
print(sum(math.dist(stops[index - 1], stop) for index, stop in enumerate(stops)))
