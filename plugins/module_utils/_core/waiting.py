"""Polling with a timeout."""

import time
from typing import Callable, Iterator


def attempts(seconds: float, interval: float, longest: "float | None" = None, growth: float = 2) -> Iterator[int]:
    """Yield 0 at once, then 1, 2 and so on after a pause each, until an attempt ends after `seconds` have passed.

    The pause is `interval`. With `longest`, it is multiplied by `growth` each time, up to that limit.
    """
    deadline, number = time.monotonic() + seconds, 0
    yield number
    while time.monotonic() < deadline:
        time.sleep(interval)
        if longest:
            interval = min(interval * growth, longest)
        number += 1
        yield number


def wait_until(condition: Callable[[], object], seconds: float, interval: float = 0.25) -> bool:
    """Whether `condition` came true within `seconds`. It is checked at least once."""
    return any(condition() for _ in attempts(seconds, interval))
