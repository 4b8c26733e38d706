"""Sorts the bookings once, so that only the last span can touch the next."""


def merge(bookings: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The busy spans, in order. Bookings that touch make one span."""
    spans: list[tuple[int, int]] = []
    for start, end in sorted(bookings):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans
