"""Telling what the node is busy with."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout


def say(message: str) -> None:
    logging.getLogger("tingchao.node").info("%s", message)


@contextmanager
def one_at_a_time(lock_file: Path, job: str) -> Iterator[None]:
    """The system frees the lock when its holder dies, so a killed command blocks nobody."""
    lock = FileLock(lock_file)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        say(f"Waiting for another command that is {job}...")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
