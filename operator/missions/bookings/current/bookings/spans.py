"""Compares each booking with every span so far."""


def merge(bookings: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The busy spans, in order. Bookings that touch make one span."""
    spans: list[tuple[int, int]] = []
    for start, end in bookings:
        touching = [span for span in spans if span[0] <= end and start <= span[1]]
        for span in touching:
            spans.remove(span)
            start, end = min(start, span[0]), max(end, span[1])
        spans.append((start, end))
    return sorted(spans)
