"""Work out the decision rule's figures by inverting scipy's exact signed-rank test.

Usage: python3 scipy_reference.py > scipy_reference.json
"""

import bisect
import itertools
import json
import math
import random
import statistics

from scipy.stats import wilcoxon

SIZES = (4, 5, 12, 24, 48, 127, 192)
ATTEMPTS = (None, 1, 2, 7, 40)
BPS = 10_000


def walsh_averages(logs: list[float]) -> list[float]:
    pairs = itertools.combinations_with_replacement(logs, 2)
    return sorted((first + second) / 2 for first, second in pairs)


def lower_bound(logs: list[float], error_rate: float) -> float | None:
    """The least shift that a one-sided test keeps, or None if it rejects none."""
    averages = walsh_averages(logs)
    # The p-value only changes at a Walsh average, so one shift below each will do.
    shifts = [averages[0] - 1, *((a + b) / 2 for a, b in itertools.pairwise(averages))]

    def is_kept(shift: float) -> bool:
        shifted = [log - shift for log in logs]
        test = wilcoxon(shifted, alternative="greater", method="exact")
        return bool(test.pvalue > error_rate)

    rejected = bisect.bisect_left(shifts, True, key=is_kept)
    return averages[rejected - 1] if rejected else None


def case(times: list[tuple[int, int]], attempt: int | None) -> dict[str, object]:
    logs = [math.log(current / candidate) for current, candidate in times]
    error_rate = 0.05 / (attempt * (attempt + 1) if attempt else 1)
    lower = lower_bound(logs, error_rate)
    negated_upper = lower_bound([-log for log in logs], error_rate)
    interval = None
    if lower is not None and negated_upper is not None:
        interval = [
            math.floor(BPS * math.exp(lower)),
            math.ceil(BPS * math.exp(-negated_upper)),
        ]
    current_total, candidate_total = map(sum, zip(*times, strict=True))
    return {
        "units": len(times),
        "attempt": attempt,
        "speedup_bps": round(BPS * math.exp(statistics.median(walsh_averages(logs)))),
        "interval_bps": interval,
        "total_bps": round(BPS * current_total / candidate_total),
    }


def main() -> None:
    # Large, scattered ratios keep neighbouring Walsh averages basis points apart,
    # so that a bound which is one rank off shows.
    draw = random.Random(1)
    times = [
        (draw.randrange(10**5, 10**6), draw.randrange(10**3, 10**4))
        for _ in range(max(SIZES))
    ]
    cases = [case(times[:size], attempt) for size in SIZES for attempt in ATTEMPTS]
    lines = ",\n".join(map(json.dumps, cases))
    print(f'{{"times": {json.dumps(times)},\n"cases": [\n{lines}\n]}}')


if __name__ == "__main__":
    main()
