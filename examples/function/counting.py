"""Answers each line with its most common word, by counting in a loop."""

import sys


def commonest(text: str) -> str:
    counts: dict[str, int] = {}
    for word in text.split():
        counts[word] = counts.get(word, 0) + 1
    return max(counts, key=counts.__getitem__)


for line in sys.stdin:
    print(commonest(line), flush=True)
