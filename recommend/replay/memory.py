"""The articles and events as they stood at one moment of a replay, held in memory.

A replay cannot know the future: it has not been told.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice, takewhile

from corpus.article import key_of
from engine.store import Store
from recommend.catalogue import EngineCatalogue
from recommend.order import best_ids
from recommend.settings import RecommendSettings, paced
from recommend.sources import CARD_FIELDS, NEVER, Build, Candidate, Card, Neighbours
from recommend.trails import Act, Trail, trail_of
from recommend.trending import ARTICLES_A_PERIOD, Period, Readers, heat_from, periods_until


class ReplayCatalogue:
    def __init__(self, store: Store, ids_with_events: Iterable[str]) -> None:
        self.now = 0
        self._store = store
        self._cards: dict[str, Card] = {}
        self._published: dict[str, int] = {}
        search = {"_source": CARD_FIELDS}
        documents = [hit["_source"] for hit in store.engine.scan(store.index("articles"), search)]
        documents.sort(key=lambda each: (each["newest"], key_of(each["id"])))
        self._newest_first = [*map(Card.from_document, documents)]
        self._places_by_keyword: defaultdict[str, list[int]] = defaultdict(list)
        for place, card in enumerate(self._newest_first):
            self._cards[card.id] = card
            self._published[card.id] = card.published or 0
            for word in card.keywords:
                self._places_by_keyword[word].append(place)
        for article_id in set(ids_with_events) - self._cards.keys():
            self._cards[article_id] = Card.blank(article_id)
            self._published[article_id] = 0
        self.story_of = {card.id: card.story for card in self._cards.values()}
        self._by_points = lru_cache(maxsize=500)(self._ranked)

    def cards(self, ids: Collection[str]) -> dict[str, Card]:
        return {article_id: self._cards[article_id] for article_id in ids}

    def stories(self, ids: Collection[str]) -> dict[str, int]:
        return {each: self.story_of[each] for each in ids if self._published[each] <= self.now}

    def worded_like(self, source: Card, hidden: Collection[int], size: int) -> list[Candidate]:
        if not self._newest_first:
            return []
        return EngineCatalogue(self._store, self.now).worded_like(source, hidden, size)

    def weighing(self, words: Collection[str], hidden: Collection[int], size: int) -> list[Card]:
        ranked = self._ranked((word, None) for word in words)
        return [card for card, _ in islice(self._visible(ranked, hidden), size)]

    def covering(
        self, points: Mapping[str, int], hidden: Collection[int], size: int, doubled: range = NEVER
    ) -> list[tuple[Card, float]]:
        ranked = self._by_points(tuple(points.items()), doubled)
        return [*islice(self._visible(ranked, hidden), size)]

    def newest(self, hidden: Collection[int], size: int) -> list[Candidate]:
        best = islice(self._visible(((card, 0.0) for card in self._newest_first), hidden), size)
        return [Candidate(card.id, card.story, score, "newest") for card, score in best]

    def _ranked(
        self, points: Iterable[tuple[str, int | None]], doubled: range = NEVER
    ) -> list[tuple[Card, float]]:
        """A word with no points of its own scores its weight in the article."""
        scores: defaultdict[int, float] = defaultdict(float)
        for word, given in points:
            for place in self._places_by_keyword.get(word, ()):
                card = self._newest_first[place]
                is_doubled = card.published is not None and card.published in doubled
                scores[place] += (given or card.keywords[word]) * (2 if is_doubled else 1)
        order = sorted(sorted(scores), key=scores.__getitem__, reverse=True)
        return [(self._newest_first[place], scores[place]) for place in order]

    def _visible(
        self, ranked: Iterable[tuple[Card, float]], hidden: Collection[int]
    ) -> Iterator[tuple[Card, float]]:
        seen = set(hidden)
        for card, score in ranked:
            if self._published[card.id] <= self.now and card.story not in seen:
                seen.add(card.story)
                yield card, score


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
