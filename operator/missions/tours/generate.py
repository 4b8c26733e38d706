"""Prints the places of sixty towns."""

import random
import sys

draw = random.Random(int(sys.argv[1]))
for _ in range(60):
    print(draw.randrange(1000), draw.randrange(1000))
