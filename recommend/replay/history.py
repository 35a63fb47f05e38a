"""The events played so far, held in memory. It cannot know the future: it has not been told."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from itertools import takewhile

from recommend.order import best_ids
from recommend.pace import paced
from recommend.settings import RecommendSettings
from recommend.sources import Build, Card, Neighbours
from recommend.trails import Act, Trail, trail_of
from recommend.trending import ARTICLES_A_PERIOD, Period, Readers, heat_from, periods_until


class ReplayHistory:
    def __init__(self, story_of: Mapping[str, int], settings: RecommendSettings) -> None:
        self.now = 0
        self.build = Build()
        self._story_of = story_of
        self._settings = settings
        self._built: dict[int, Neighbours] = {}
        self._acts: defaultdict[str, list[Act]] = defaultdict(list)
        self._read: defaultdict[str, set[int]] = defaultdict(set)
        self._last_visits: defaultdict[int, dict[str, int]] = defaultdict(dict)
        self._audiences: defaultdict[str, set[str]] = defaultdict(set)
        self._trails: dict[str, Trail] = {}
        self._played: list[Act] = []
        self._past_readers = lru_cache(maxsize=64)(self._readers_in)

    def add(self, act: Act) -> None:
        """Acts come in time order."""
        self.now, story = act.timestamp, self._story_of[act.item_id]
        self._acts[act.user_id].append(act)
        self._read[act.user_id].add(story)
        self._audiences[act.item_id].add(act.user_id)
        self._last_visits[story].pop(act.user_id, None)  # So that the latest stands last.
        self._last_visits[story][act.user_id] = act.timestamp
        self._trails.pop(act.user_id, None)
        self._played.append(act)

    def publish(self, build: Build, lists: Iterable[tuple[list[str], Neighbours]]) -> None:
        self.build = build
        self._built = {self._story_of[articles[0]]: found for articles, found in lists}
        self._trails.clear()

    def stories_read(self, user_id: str) -> set[int]:
        return self._read[user_id]

    def latest_acts(self, user_id: str, size: int) -> list[Act]:
        return self._acts[user_id][: -size - 1 : -1]

    def built_neighbours(self, source: Card) -> list[Neighbours]:
        return [self._built[source.story]] if source.story in self._built else []

    def trails(self, source: Card, since: int) -> list[Trail]:
        visits = reversed(self._last_visits[source.story].items())
        recent = dict(takewhile(lambda visit: visit[1] >= since, visits))
        readers = sorted(best_ids(recent, self._settings.live_readers))
        return [self._trails.get(reader) or self._trail(reader, since) for reader in readers]

    def audiences(self, ids: Collection[str]) -> dict[str, int]:
        return {article_id: len(self._audiences[article_id]) for article_id in ids}

    def recent_readers(self) -> Readers:
        current, *past = periods_until(self.now)
        return {current: self._readers_in(current)} | {it: self._past_readers(it) for it in past}

    def heat(self) -> dict[str, float]:
        return heat_from(self.recent_readers(), paced(self._settings, self.build.pace))

    def _readers_in(self, period: Period) -> dict[str, int]:
        first, end = (bisect_left(self._played, (moment,)) for moment in period)
        acts = self._played[first:end]
        visits = {(act.item_id, act.user_id) for act in acts}
        readers = Counter(article_id for article_id, _ in visits)
        busiest = best_ids(Counter(act.item_id for act in acts), ARTICLES_A_PERIOD)
        return {article_id: readers[article_id] for article_id in busiest}

    def _trail(self, user_id: str, since: int) -> Trail:
        # `since` changes only with a build, which empties this cache.
        latest = self.latest_acts(user_id, self._settings.history)
        acts = takewhile(lambda act: act.timestamp >= since, latest)
        self._trails[user_id] = trail_of(acts, self._story_of, self.build.arrival)
        return self._trails[user_id]
