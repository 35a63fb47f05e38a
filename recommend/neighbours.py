"""What else a story's readers read: the last build's neighbours, and the live path's since."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from recommend.live import decay, live_neighbours
from recommend.settings import RecommendSettings
from recommend.sources import Card, Catalogue, History, Neighbours

_ACTS_LOOKED_BACK = 5


@dataclass(frozen=True)
class Neighbourhood:
    catalogue: Catalogue
    history: History
    settings: RecommendSettings

    def of(self, source: Card) -> Neighbours:
        history, share = self.history, self.settings.live_share
        built = self._built(source)
        live = (
            live_neighbours(source, self.catalogue, history, self.settings) if share != 0 else None
        )
        if live is None:
            return built
        if share is None:
            return weighted_sum([(built, 1), (live, 1)])
        parts = [(built, 1 - share), (live, share)]
        mixed = weighted_sum(
            (each, part / (sum(each.scores.values()) or 1)) for each, part in parts
        )
        return replace(mixed, support=built.support + live.support)

    def before(self, source: Card, user_id: str | None, support: float) -> Neighbours | None:
        """The neighbours of the story that the reader came from, with a small say at most."""
        acts = self.history.latest_acts(user_id, _ACTS_LOOKED_BACK) if user_id else ()
        cards = self.catalogue.cards([act.item_id for act in acts if act.item_id != source.id])
        if not (others := [card for card in cards.values() if card.story != source.story]):
            return None
        # A second live path can double a request's time, and helps only a little-read source.
        evidence = self.settings.cf_evidence
        found = (self.of if support < evidence else self._built)(others[0])
        return replace(found, support=evidence / 2 * found.support / (found.support + evidence))

    def _built(self, source: Card) -> Neighbours:
        aged = decay(self.history.now - self.history.build.now, self.settings)
        return weighted_sum((each, aged) for each in self.history.built_neighbours(source))


def weighted_sum(parts: Iterable[tuple[Neighbours, float]]) -> Neighbours:
    scores: defaultdict[str, float] = defaultdict(float)
    support = 0.0
    # One reader may be in several parts, so the largest count stands and not the sum.
    shared_readers: Counter[str] = Counter()
    audiences: Counter[str] = Counter()
    for neighbours, weight in parts:
        support += weight * neighbours.support
        shared_readers |= Counter(neighbours.shared_readers)
        audiences |= Counter(neighbours.audiences)
        for article_id, score in neighbours.scores.items():
            scores[article_id] += weight * score
    return Neighbours(scores, support, shared_readers, audiences)
