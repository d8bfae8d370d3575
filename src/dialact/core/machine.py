"""What this machine has."""

import os

_MOST_DEFAULT_THREADS = 8


def default_threads() -> int:
    return min(cores(), _MOST_DEFAULT_THREADS)


def cores() -> int:
    """How many cores this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
