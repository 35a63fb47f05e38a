"""Timing two things fairly, and printing figures as rows of a Markdown table."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Event, Thread
from typing import Self

import numpy as np
import psutil

_MEMORY_INTERVAL = 0.2

Work = Callable[[], object]


@dataclass(frozen=True)
class Timing:
    median: float
    p95: float

    @classmethod
    def of(cls, durations: Sequence[float]) -> Self:
        return cls(*np.percentile(durations, [50, 95]))

    def __str__(self) -> str:
        return f"{self.median * 1000:,.1f} ms (p95 {self.p95 * 1000:,.1f})"


def seconds(work: Work) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def timed(*works: Work, runs: int = 300, warm_up: int = 1000) -> list[Timing]:
    """The works take turns, so that a slow spell of the machine falls on all alike."""
    samples = np.array([[seconds(work) for work in works] for _ in range(warm_up + runs)])
    return [Timing.of(column) for column in samples[warm_up:].T]


class PeakMemory:
    """Of a process and its children, sampled while the block runs."""

    def __init__(self, pid: int) -> None:
        self.megabytes = 0.0
        self._process = psutil.Process(pid)
        self._done = Event()

    def __enter__(self) -> Self:
        Thread(target=self._sample, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()

    def _sample(self) -> None:
        while not self._done.wait(_MEMORY_INTERVAL):
            self.megabytes = max(self.megabytes, megabytes_of(self._process))


def megabytes_of(process: psutil.Process) -> float:
    try:
        family = [process, *process.children(recursive=True)]
        return float(sum(member.memory_info().rss for member in family) / 2**20)
    except psutil.Error:  # One of them has just ended.
        return 0


def heading(title: str) -> None:
    print(f"\n### {title}\n\n| work | measured | baseline | ratio |")
    print("| --- " * 4 + "|", flush=True)


def figure(work: str, measured: object) -> None:
    print(f"| {work} | {measured} | | |", flush=True)


def comparison(work: str, measured: object, baseline: object, ratio: float) -> None:
    print(f"| {work} | {measured} | {baseline} | {ratio:,.2f}× |", flush=True)
