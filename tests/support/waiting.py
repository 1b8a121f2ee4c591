"""Waiting for something that happens in its own time."""

import time


def eventually(condition, seconds=240):
    """Return the first true value of `condition()`. The test fails if there is none within `seconds`."""
    deadline, pause = time.monotonic() + seconds, 0.05
    while not (value := condition()):
        assert time.monotonic() < deadline, f"{condition} did not come true in {seconds} s."
        time.sleep(pause)
        # Quick for what is nearly there, and light on what takes a JVM minutes.
        pause = min(pause * 1.2, 1)
    return value
