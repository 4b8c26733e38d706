"""Takes for granted that a booking which starts later also ends later."""


def merge(bookings: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The busy spans, unless one booking lies inside another."""
    spans: list[tuple[int, int]] = []
    for start, end in sorted(bookings):
        joins = bool(spans) and start <= spans[-1][1]
        spans.append((spans.pop()[0] if joins else start, end))
    return spans
