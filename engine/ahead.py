"""Letting the engine work on the next batch while this process uses the last."""

from collections.abc import Iterator, Sized
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Batch = TypeVar("Batch", bound=Sized)


def read_ahead(batches: Iterator[Batch]) -> Iterator[Batch]:
    """The same batches, or the same error, each read in a thread one step before it is wanted."""
    reader = ThreadPoolExecutor(1)
    try:
        coming = reader.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = reader.submit(next, batches, None)
            yield batch
    finally:
        reader.shutdown(wait=False)  # An abandoned download is dropped by the event loop.
