"""`tingchao index --watch` and `tingchao consume`, as the terminal sees them."""

import signal
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

from corpus.errors import InputError
from engine.errors import DiskFull, EngineUnavailable
from indexer.files import Notice, ReadOptions, Rejection
from indexer.intake.folder.watching import Watcher
from indexer.intake.kafka.offsets import group_to_join
from indexer.intake.kafka.streams import Topic
from indexer.intake.sources.health import Haul, SourceFailed
from tingchao.collecting import consumer_of
from tingchao.import_report import FAILURE, INTERRUPTED, PARTIAL_SUCCESS, SUCCESS
from tingchao.settings import Settings
from tingchao.terminal import printable
from tingchao.wiring import open_store

_SCAN_PAUSE = 1.0
_REPORTS_SHOWN = 20
_ENGINE_PAUSE = 5.0


def run_watch(settings: Settings, folders: Sequence[Path], options: ReadOptions) -> int:
    """Returns the exit status."""
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"--watch takes a folder, and {str(folder)!r} is none.")
    store = open_store(settings)
    watchers = [Watcher(store, folder, options) for folder in folders]

    def watch() -> None:
        while True:
            for watcher in watchers:
                reports: list[Rejection | Notice] = []
                for name, haul in watcher.scan(on_report=partial(_say_first, reports)).items():
                    _print(name, haul, watcher.source.id)
            time.sleep(_SCAN_PAUSE)

    _say(f"Watching {', '.join(each.source.name for each in watchers)} (Ctrl-C stops it).")
    _until_stopped(watch)
    return SUCCESS


def run_consume(
    settings: Settings, topic: Topic, options: ReadOptions, *, of_events: bool, until_idle: bool
) -> int:
    """Returns the exit status."""
    store = open_store(settings)
    consumer, total = consumer_of(store, topic, options, of_events), Haul()

    def consume() -> None:
        nonlocal total
        told = False
        with closing(consumer.steps()) as steps:
            for step in steps:
                total += step.haul
                if step.haul != Haul():
                    _print(topic.name, step.haul, topic.source.id)
                if step.failure and until_idle:
                    raise step.failure
                if step.failure and not told:
                    _say(f"Waiting for Kafka: {step.failure}")
                told = bool(step.failure)
                if step.is_at_end and until_idle:
                    return

    _say(f"Reading {topic.name} as the group {group_to_join(store, topic)} (Ctrl-C stops it).")
    try:
        has_ended = _until_stopped(consume, waits_for_engine=not until_idle)
    except SourceFailed as failure:
        _say(f"Error: {failure}")
        return FAILURE
    print(f"In all: {total}")
    if until_idle and not has_ended:
        return INTERRUPTED
    return PARTIAL_SUCCESS if until_idle and total.rejected else SUCCESS


def _until_stopped(work: Callable[[], None], waits_for_engine: bool = True) -> bool:
    """Returns whether the work ended by itself. It can be left at any point, and begun again."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        stack.callback(signal.signal, signal.SIGTERM, before)
        while True:
            try:
                work()
                return True
            except (EngineUnavailable, DiskFull) as error:
                if not waits_for_engine:
                    raise
                _say(f"Waiting for the engine: {error}")
                time.sleep(_ENGINE_PAUSE)
    return False


def _say_first(said: list[Rejection | Notice], report: Rejection | Notice) -> None:
    if len(said) < _REPORTS_SHOWN:
        said.append(report)
        _say(str(report))


def _print(name: str, haul: Haul, source_id: str) -> None:
    advice = f" See `tingchao sources rejects {source_id}`." if haul.rejected else ""
    print(f"{printable(name)}: {haul}{advice}", flush=True)


def _say(message: str) -> None:
    print(printable(message), file=sys.stderr)
