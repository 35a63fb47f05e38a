"""A progress bar for long commands, drawn only on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress


@contextmanager
def progress_bar(job: str, total: int) -> Iterator[Callable[[int], None]]:
    with _bars() as progress:
        task = progress.add_task(job, total=total)
        yield lambda done: progress.advance(task, done)


@contextmanager
def moving_bar(job: str) -> Iterator[Callable[[int, int], None]]:
    """For work whose total changes. It is told how much is done so far, and of how much."""
    with _bars() as progress:
        task = progress.add_task(job, total=None)
        yield lambda done, total: progress.update(task, completed=done, total=total)


def _bars() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    return Progress(console=console, transient=True, disable=not console.is_terminal)
