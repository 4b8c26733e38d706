"""Answers each line with its most common word, by the standard library's counter."""

import sys
from collections import Counter


def commonest(text: str) -> str:
    return Counter(text.split()).most_common(1)[0][0]


for line in sys.stdin:
    print(commonest(line), flush=True)
