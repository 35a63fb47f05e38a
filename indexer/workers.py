"""Worker processes that give way to the writer and to searches, and never outlive their parent."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from pathlib import Path

from engine.backoff import backoff

_NICENESS = 10
_AUTOGROUP = Path("/proc/self/autogroup")


@contextmanager
def worker_pool(workers: int) -> Iterator[ProcessPoolExecutor]:
    # Spawned, since a fork would copy the locks that other threads hold.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _set_up)
    try:
        yield pool
    except BrokenProcessPool:
        raise ChildProcessError(
            "A worker process was killed, most likely for want of memory. Run the command again."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def interrupts_held() -> Iterator[None]:
    """Ctrl-C reaches every process of the job. A worker started in here never hears of it."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _set_up() -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if sys.platform != "win32":
        os.nice(_NICENESS)
        if os.access(_AUTOGROUP, os.W_OK):
            _lower_own_session()


def _lower_own_session() -> None:
    """With autogroups, Linux weighs niceness only within a session, and the engine has another."""
    os.setsid()
    for _ in backoff(patience=10):
        with suppress(OSError):  # The kernel takes ten such changes a second.
            _AUTOGROUP.write_text(str(_NICENESS))
            return


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
