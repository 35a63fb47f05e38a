"""`python timed_lease.py FILE ARGUMENT...` runs `tingchao` and notes how long it held leases.

The last line is the CPU time of its own process, without the workers.

It is run as a script, so that it times whichever version of the code is on the path.
"""

import atexit
import runpy
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

if __name__ == "__main__":
    from engine.lease import Lease, Turn

    notes, hold = Path(sys.argv.pop(1)).open("a", buffering=1), Lease.hold  # noqa: SIM115

    @contextmanager
    def timed_hold(*arguments: Any, **options: Any) -> Iterator[Turn]:
        with hold(*arguments, **options) as turn:
            started = time.perf_counter()
            yield turn
        print(time.perf_counter() - started, file=notes)

    Lease.hold = timed_hold  # type: ignore[method-assign]
    atexit.register(lambda: print(time.process_time(), file=notes))
    runpy.run_module("tingchao", run_name="__main__")
