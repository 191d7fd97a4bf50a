"""Bounded waits."""

import time
from collections.abc import Callable
from typing import TypeVar

Reading = TypeVar("Reading")

# Generous: INDI's simulators run in real time, on a machine that may be busy.
PATIENCE_SECONDS = 120.0
POLL_SECONDS = 0.05


def until(
    read: Callable[[], Reading],
    accept: Callable[[Reading], object] = bool,
    seconds: float = PATIENCE_SECONDS,
    pause: float = POLL_SECONDS,
) -> Reading:
    """Reads until the reading is accepted, and returns it."""
    deadline = time.monotonic() + seconds
    while not accept(reading := read()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting; the last reading was {reading!r}")
        time.sleep(pause)
    return reading
