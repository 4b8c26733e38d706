"""Prints 100 requests for a seed. A few ask for an item that does not exist."""

import random
import sys

random.seed(sys.argv[1])
for _ in range(100):
    print(f"GET /price/{random.randrange(21_000)}")
