"""Progress that reads well both on a terminal and in a log."""

import sys
from collections.abc import Iterator, Sequence
from time import monotonic

from tqdm import tqdm

LOG_EVERY = 15.0  # seconds


def progress[T](items: Sequence[T], title: str, unit: str) -> Iterator[T]:
    if sys.stderr.isatty():
        yield from tqdm(items, title, unit=unit, delay=1, leave=False)
        return
    start = logged = monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if (now := monotonic()) - logged > LOG_EVERY or (done == len(items) and logged > start):
            logged = now
            meter = tqdm.format_meter(done, len(items), now - start, 0, title, unit=unit)
            print(meter, file=sys.stderr, flush=True)
