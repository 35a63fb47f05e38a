"""Noticing which of a folder's files have changed, or have rested long enough.

The folder is listed again and again, since network shares and containers' mounts send no events.
"""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from corpus.errors import InputError
from engine.store import Store
from indexer.files import Notice, ReadOptions, Rejection
from indexer.files.sources import files_in
from indexer.history.recording import Recording
from indexer.intake.folder.importing import FileImporter, Look
from indexer.intake.sources.health import Haul, SourceFailed
from indexer.intake.sources.records import Source, note_look
from indexer.valid_text import valid_text
from phrases import joined, placed, say

# A large file that never stops growing is read for at most a sixth of the time.
_REST_PER_SECOND_READ = 5
_RETRY_SECONDS = 30.0


@dataclass
class _Sighting:
    stamp: tuple[int, int]
    since: float
    recording: Recording
    patience: float = 0.0
    not_before: float = 0.0
    error: str | None = None


class Watcher:
    """What it remembers only saves work. How far each file was imported is in the store."""

    def __init__(
        self,
        store: Store,
        folder: Path,
        options: ReadOptions,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._store, self._options, self._clock = store, options, clock
        self._folder = folder.expanduser().absolute()
        self._sightings: dict[Path, _Sighting] = {}
        self.source = Source.new("folder", os.path.normpath(self._folder))

    def scan(
        self,
        on_batch: Callable[[], None] = lambda: None,
        on_report: Callable[[Rejection | Notice], None] = lambda _: None,
    ) -> dict[str, Haul]:
        """Import what is ready. Returns what each file gave, by its name."""
        importer = FileImporter(self._store, self.source.id, self._options, on_batch, on_report)
        hauls = {}
        for path, stat, sighting in self._sight():
            began = self._clock()
            if began < max(sighting.since + sighting.patience, sighting.not_before):
                continue
            name = valid_text(str(path.relative_to(self._folder)))
            try:
                look = importer.look(path, name, stat, began - sighting.since, sighting.recording)
            except FileNotFoundError:
                continue
            except OSError as error:
                again = began - sighting.since + _RETRY_SECONDS
                cause = f"{error.strerror}." if error.strerror else error
                look = Look(error=placed(name, cause), patience=again)
            sighting.patience, sighting.error = look.patience, look.error
            sighting.not_before = began + (1 + _REST_PER_SECOND_READ) * (self._clock() - began)
            if look.haul:
                hauls[name] = look.haul
            on_batch()
        note_look(self._store, self.source, sum(hauls.values(), Haul()), self.failure())
        return hauls

    def failure(self) -> SourceFailed | None:
        """A file that cannot be read is one until it is mended or taken away."""
        if not os.access(self._folder, os.R_OK | os.X_OK):
            return SourceFailed("folder", say("source_error.no_folder", folder=str(self._folder)))
        if errors := [each.error for each in self._sightings.values() if each.error]:
            more = [say("source_error.other_files", n=len(errors) - 1)] if errors[1:] else []
            return SourceFailed("folder", joined("joint.sentences", [errors[0], *more]))
        return None

    def _sight(self) -> list[tuple[Path, os.stat_result, _Sighting]]:
        try:
            files, _ = files_in([self._folder])
        except (InputError, OSError):  # It is empty, or `failure` tells.
            files = []
        before, self._sightings = self._sightings, {}
        found = []
        for path in files:
            try:
                stat = path.stat()
            except FileNotFoundError:
                continue
            stamp = (stat.st_size, stat.st_mtime_ns)
            sighting = before.get(path) or _Sighting(
                stamp,
                self._clock(),
                Recording(
                    self._store, "folder", str(path), read=self._options, source_id=self.source.id
                ),
            )
            if sighting.stamp != stamp:
                sighting = replace(sighting, stamp=stamp, since=self._clock(), patience=0.0)
            self._sightings[path] = sighting
            found.append((path, stat, sighting))
        return found
