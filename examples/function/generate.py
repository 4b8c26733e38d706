"""Prints 100 requests for a seed, each a line of 2,000 words."""

import random
import sys

random.seed(sys.argv[1])
words = [f"w{number}" for number in range(200)]
for _ in range(100):
    print(*random.choices(words, k=2000))
