"""Plays a log in time order, building each night, and stops wherever a reader moves on."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory

from corpus.errors import InputError
from engine.store import Store
from recommend.batch import Batch
from recommend.replay.memory import ReplayCatalogue, ReplayHistory
from recommend.runners import DuckDbRunner
from recommend.settings import RecommendSettings, Strategy, paced
from recommend.sources import Candidate, Card
from recommend.strategies import Ranker
from recommend.trails import Act
from recommend.trending import DAY


@dataclass(frozen=True)
class Move:
    """A reader, whose last article was `source`, is about to open a story that is new to them."""

    user_id: str
    source: Card
    next_story: int


class Replay:
    def __init__(self, store: Store, acts: Iterable[Act], settings: RecommendSettings) -> None:
        self.acts = [act._replace(arrival=n) for n, act in enumerate(sorted(acts), start=1)]
        if not self.acts:
            raise InputError("There are no events to replay. Import some with `tingchao events`.")
        self.played = 0
        self.settings = settings
        self.catalogue = ReplayCatalogue(store, (act.item_id for act in self.acts))
        self.history = ReplayHistory(self.catalogue.story_of, settings)

    def moves(self, days: float, skip_days: float = 0, build_days: float = 1) -> Iterator[Move]:
        """The moves in the log's last `days` before its last `skip_days`. Play it only once.

        At each move, the replay knows the events of earlier moments and no others.
        """
        end = self.acts[-1].timestamp - skip_days * DAY
        next_build = start = end - days * DAY
        with TemporaryDirectory(prefix="tingchao-replay-") as folder:
            batch = Batch(Path(folder), self.catalogue.cards)
            for moment, group in groupby(self.acts, attrgetter("timestamp")):
                if moment > end:
                    return
                if moment > next_build:
                    self._build(batch)
                    builds_due = (moment - next_build) // (build_days * DAY) + 1
                    next_build += builds_due * build_days * DAY
                acts = list(group)
                if moment > start:
                    yield from self._moves_in(acts)
                for act in acts:
                    self.history.add(act)
                self.played += len(acts)
                self.catalogue.now = moment

    def shown(
        self, move: Move, strategy: Strategy, size: int, settings: RecommendSettings | None = None
    ) -> list[Candidate]:
        """What the service would answer now. Other `settings` do not reach the builds."""
        hidden = self.history.stories_read(move.user_id)
        settings = paced(settings or self.settings, self.history.build.pace)
        ranker = Ranker(self.catalogue, self.history, settings, hidden, size, move.user_id)
        return ranker.related(move.source, strategy)

    def _moves_in(self, acts: list[Act]) -> Iterator[Move]:
        opened = dict.fromkeys((act.user_id, self.catalogue.story_of[act.item_id]) for act in acts)
        for user_id, story in opened:
            if story not in self.history.stories_read(user_id):
                for last in self.history.latest_acts(user_id, 1):
                    yield Move(user_id, self.catalogue.cards([last.item_id])[last.item_id], story)

    def _build(self, batch: Batch) -> None:
        batch.add(self.acts[batch.events : self.played])
        build = batch.surveyed(self.played, self.settings)
        lists = batch.neighbours(paced(self.settings, build.pace), DuckDbRunner())
        self.history.publish(build, lists)


SIZE = 10


@dataclass(frozen=True)
class Quality:
    moves: int
    hit_rate: float
    ndcg: float
    coverage: float
    """Of the stories that readers moved on to, the share that any list held."""


@dataclass
class Tally:
    gains: list[float] = field(default_factory=list)
    _shown: set[int] = field(default_factory=set)
    _opened: set[int] = field(default_factory=set)

    def add(self, stories: Sequence[int], opened: int) -> None:
        self.gains.append(1 / math.log2(stories.index(opened) + 2) if opened in stories else 0.0)
        self._shown.update(stories)
        self._opened.add(opened)

    def quality(self) -> Quality:
        if not (moves := len(self.gains)):
            raise InputError("No reader went on to a new story in those days. Try more --days.")
        coverage = len(self._shown & self._opened) / len(self._opened)
        return Quality(moves, sum(map(bool, self.gains)) / moves, sum(self.gains) / moves, coverage)


def evaluate(
    replay: Replay, moves: Iterable[Move], strategies: Sequence[Strategy]
) -> dict[Strategy, Quality]:
    tallies = {strategy: Tally() for strategy in strategies}
    for move in moves:
        for strategy, tally in tallies.items():
            tally.add([each.story for each in replay.shown(move, strategy, SIZE)], move.next_story)
    return {strategy: tally.quality() for strategy, tally in tallies.items()}
