"""Waiting for a condition."""

import time


def until(seconds, probe):
    """Returns probe's first true value, or None when the time is up."""
    deadline, pause = time.monotonic() + seconds, 0.03
    while True:
        late = time.monotonic() >= deadline
        if value := probe():
            return value
        if late:
            return None
        time.sleep(pause)
        pause = min(pause * 1.5, 0.5)
