"""From events to each story's neighbours, by way of files that a SQL engine reads."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

import orjson

from corpus.article import key_of
from recommend.runners import (
    EVENTS_FILE,
    PROFILES_FILE,
    RESULT_FOLDER,
    Runner,
    formula,
    quiet_duckdb,
)
from recommend.settings import RecommendSettings
from recommend.sources import PROFILE_FIELDS, Build, Card, Neighbours
from recommend.trails import ACTION_BITS, Act
from recommend.tuning import Traffic, pace_of

_LISTS = """
    SELECT story, max(support), list(neighbour ORDER BY place), list(score ORDER BY place),
        list(shared_readers ORDER BY place), list(readers ORDER BY place)
    FROM read_parquet(?) GROUP BY story
"""


class Batch:
    """Memory grows with the articles that have events. The events themselves go to disk."""

    def __init__(self, folder: Path, cards: Callable[[Collection[str]], dict[str, Card]]) -> None:
        self._folder = folder.resolve()
        self._cards = cards
        self._story_of: dict[str, int] = {}
        self._articles: defaultdict[int, list[str]] = defaultdict(list)
        self._profiles: dict[int, bytes] = {}
        self.events = 0
        self.now = 0

    def add(self, acts: Sequence[Act]) -> None:
        unseen = {act.item_id for act in acts if act.item_id not in self._story_of}
        cards = self._cards(unseen)
        for article_id in unseen:
            self._add_article(cards.get(article_id) or Card.blank(article_id))
        with (self._folder / EVENTS_FILE).open("a") as file:
            file.writelines(
                f"{key_of(user_id)},{self._story_of[item_id]},{ACTION_BITS[action]},{moment}\n"
                for moment, user_id, item_id, action, _ in acts
            )
        self.events += len(acts)
        self.now = max(self.now, max((act.timestamp for act in acts), default=0))

    def surveyed(self, arrival: int, settings: RecommendSettings) -> Build:
        """What a build of these events covers, and the pace that suits them."""
        if not self.events:
            return Build(self.now, arrival)
        traffic = Traffic.from_file(self._folder / EVENTS_FILE, self.now)
        return Build(self.now, arrival, pace_of(traffic, settings), traffic.recent_readers)

    def neighbours(
        self, settings: RecommendSettings, runner: Runner
    ) -> Iterator[tuple[list[str], Neighbours]]:
        """For each story that has any: the articles read in it, and its neighbours."""
        if not self.events:
            return
        (self._folder / PROFILES_FILE).write_bytes(b"\n".join(self._profiles.values()))
        runner.run(formula(settings, self.now), self._folder)
        with quiet_duckdb() as database:
            rows = database.execute(_LISTS, [str(self._folder / RESULT_FOLDER / "*.parquet")])
            for story, support, others, scores, *counts in iter(rows.fetchone, None):
                ids = [self._articles[other][0] for other in others]
                kept = dict(zip(ids, map(_six_digits, scores), strict=True))
                readers = (dict(zip(ids, each, strict=True)) for each in counts)
                yield self._articles[story], Neighbours(kept, _six_digits(support), *readers)

    def _add_article(self, card: Card) -> None:
        """The lowest id stands for its story, so that the order of events makes no difference."""
        self._story_of[card.id] = card.story
        articles = self._articles[card.story]
        if articles and articles[0] < card.id:
            articles.append(card.id)
        else:
            articles.insert(0, card.id)
            profile = dict(zip(PROFILE_FIELDS, map(list, card.profile), strict=True))
            self._profiles[card.story] = orjson.dumps(profile | {"story": card.story})


def _six_digits(number: float) -> float:
    return float(f"{number:.6g}")
