"""Is a reader's next story among the ten shown? `python -m benchmarks.recommend.quality DATA`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Annotated, get_args

import numpy as np
import typer
from implicit.nearest_neighbours import CosineRecommender
from scipy.sparse import csr_matrix

from benchmarks.recommend.logs import TEST_DAYS, Log, load_log
from benchmarks.workbench import empty
from recommend.replay.player import SIZE, Move, Replay, Tally
from recommend.settings import Factor, RecommendSettings
from recommend.trending import HOUR

DEFAULTS = RecommendSettings()
_BUILDS_FOR_A_FACTOR = 10


class NightlyCosine:
    """`implicit`'s item CF, fitted whenever the replay builds, on the same stories."""

    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self._fitted_on = 0

    def shown(self, move: Move) -> list[int]:
        if self._fitted_on != self._replay.history.build.arrival:
            self._fit()
        if (place := self._places.get(move.source.story)) is None:
            return []
        read = self._replay.history.stories_read(move.user_id)
        row = slice(*self._similarity.indptr[place : place + 2])
        best = self._similarity.indices[row][np.argsort(-self._similarity.data[row])]
        return [story for story in self._stories[best].tolist() if story not in read][:SIZE]

    def _fit(self) -> None:
        self._fitted_on = self._replay.history.build.arrival
        acts, story_of = self._replay.acts[: self._fitted_on], self._replay.catalogue.story_of
        _, readers = np.unique([act.user_id for act in acts], return_inverse=True)
        self._stories, places = np.unique([story_of[a.item_id] for a in acts], return_inverse=True)
        self._places = {story: place for place, story in enumerate(self._stories.tolist())}
        model = CosineRecommender(K=200, num_threads=1)
        model.fit(csr_matrix((np.ones(len(acts)), (readers, places))).sign(), show_progress=False)
        self._similarity = model.similarity


class PlainTrending:
    """Every event counts, and halves in a fixed time."""

    def __init__(self, replay: Replay, hours: float) -> None:
        self._replay, self._half_life, self._counted = replay, hours * HOUR, 0
        stories = [replay.catalogue.story_of[act.item_id] for act in replay.acts]
        self._stories, self._places = np.unique(stories, return_inverse=True)
        self._log_heat = np.full(len(self._stories), -np.inf)

    def shown(self, move: Move) -> list[int]:
        new = slice(self._counted, self._replay.played)
        halvings = [act.timestamp / self._half_life for act in self._replay.acts[new]]
        np.logaddexp2.at(self._log_heat, self._places[new], halvings)
        self._counted = new.stop
        read = self._replay.history.stories_read(move.user_id)
        hottest = self._stories[np.argsort(-self._log_heat)[: len(read) + SIZE]]
        return [story for story in hottest.tolist() if story not in read][:SIZE]


def compare_strategies(log: Log, days: int, skip_days: int, every: int = 1) -> None:
    replay = Replay(log.store, log.acts, DEFAULTS)
    cosine = NightlyCosine(replay)
    variants = {
        "`auto`": ("auto", DEFAULTS),
        "`auto` without the live path": ("auto", RecommendSettings(live_share=0)),
        "`auto` with a team's bar": ("auto", RecommendSettings(crowd_readers=10**9)),
        "`cf`": ("cf", DEFAULTS),
        "`trending`": ("trending", DEFAULTS),
    }
    plain = {"plain trending, 15 minutes": 0.25, "plain trending, 6 hours": 6}
    baselines = {name: PlainTrending(replay, hours) for name, hours in plain.items()}
    tallies: defaultdict[str, Tally] = defaultdict(Tally)
    readers = []
    for move in islice(replay.moves(days, skip_days), 0, None, every):
        readers.append(move.user_id)
        for name, (strategy, settings) in variants.items():
            shown = replay.shown(move, strategy, SIZE, settings)
            tallies[name].add([each.story for each in shown], move.next_story)
        for name, baseline in baselines.items():
            tallies[name].add(baseline.shown(move), move.next_story)
        tallies["nightly cosine (`implicit`)"].add(cosine.shown(move), move.next_story)
    print_table(tallies, readers)


def compare_factors(log: Log, days: int, skip_days: int, every: int) -> None:
    tallies: defaultdict[str, Tally] = defaultdict(Tally)
    for name, settings in _variants():
        replay = Replay(log.store, log.acts, settings)
        moves = replay.moves(days, skip_days, build_days=days / _BUILDS_FOR_A_FACTOR)
        readers = []
        for move in islice(moves, 0, None, every):
            readers.append(move.user_id)
            shown = replay.shown(move, "auto", SIZE)
            tallies[name].add([each.story for each in shown], move.next_story)
    print_table(tallies, readers)


def _variants() -> Iterator[tuple[str, RecommendSettings]]:
    yield "`auto`", DEFAULTS
    for factor in get_args(Factor):
        yield f"without {factor}", RecommendSettings(factors=DEFAULTS.factors - {factor})
    yield "without damping", RecommendSettings(damping=0)


def print_table(tallies: Mapping[str, Tally], readers: list[str]) -> None:
    """The margin is the 95% interval of the paired difference, taking readers as the sample."""
    print(f"\n{len(readers):,} moves\n")
    print("| list | hit rate@10 | against `auto` | nDCG@10 | coverage |\n" + "| --- " * 5 + "|")
    reader_numbers = np.unique(readers, return_inverse=True)[1]
    for name, tally in tallies.items():
        gaps = np.sign(tally.gains) - np.sign(tallies["`auto`"].gains)
        margin = 1.96 * np.linalg.norm(np.bincount(reader_numbers, gaps - gaps.mean())) / len(gaps)
        against = "" if name == "`auto`" else f"{gaps.mean():+.3f} ± {margin:.3f}"
        it = tally.quality()
        cells = (name, f"{it.hit_rate:.3f}", against, f"{it.ndcg:.3f}", f"{it.coverage:.2f}")
        print(f"| {' | '.join(cells)} |", flush=True)


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="A folder with logs in behaviour/.")],
    logs: Annotated[
        list[str] | None, typer.Option("--log", help="caixin, deskdrop or busy.")
    ] = None,
    tuning: Annotated[bool, typer.Option(help="Score the days before the test period.")] = False,
    factors: Annotated[bool, typer.Option(help="Also leave out each factor in turn.")] = False,
    every: Annotated[int, typer.Option(min=1, help="Every nth move is scored.")] = 1,
) -> None:
    for name in logs or TEST_DAYS:
        log, days = load_log(data, name, "quality"), TEST_DAYS[name]
        try:
            print(f"\n### {name}, {days} days")
            compare_strategies(log, days, days if tuning else 0, every)
            if factors:
                compare_factors(log, days, days if tuning else 0, every)
        finally:
            empty(log.store)


if __name__ == "__main__":
    typer.run(main)
