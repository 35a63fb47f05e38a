"""A reader's feed: their interests, blended with the neighbours of what they read last."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest

from recommend.neighbours import weighted_sum
from recommend.settings import RecommendSettings
from recommend.sources import Candidate, Card, Catalogue, History
from recommend.strategies import Ranker, bar_for
from recommend.trending import DAY

_INTEREST_WORDS = 30
_STORIES_FOLLOWED = 3
# Enough to reach past a topic that has taken every place so far.
_RECALL = 100


@dataclass(frozen=True)
class Interests:
    keywords: Mapping[str, float]
    latest: Sequence[Card]
    """One article of each story read last, the newest first."""


def interests_of(
    user_id: str | None, catalogue: Catalogue, history: History, settings: RecommendSettings
) -> Interests:
    acts = history.latest_acts(user_id, settings.history) if user_id else []
    cards = catalogue.cards({act.item_id for act in acts})
    half_life = settings.interest_half_life_days * DAY
    weights: defaultdict[str, float] = defaultdict(float)
    latest: dict[int, Card] = {}
    counted = set()
    for act in acts:
        card = cards.get(act.item_id)
        if card is None or (card.story, act.action) in counted:
            continue
        counted.add((card.story, act.action))
        latest.setdefault(card.story, card)
        # Ages run from the reader's own last act, so that an absence does not erase interests.
        strength = getattr(settings.weights, act.action)
        strength *= 0.5 ** ((acts[0].timestamp - act.timestamp) / half_life)
        total = sum(card.keywords.values())
        for word, weight in card.keywords.items():
            weights[word] += strength * weight / total
    best = nlargest(_INTEREST_WORDS, weights, key=weights.__getitem__)
    return Interests({word: weights[word] for word in best}, [*latest.values()][:_STORIES_FOLLOWED])


def feed_for(interests: Interests, ranker: Ranker) -> list[Candidate]:
    neighbours = weighted_sum(
        (ranker.neighbours(card), 0.5**back) for back, card in enumerate(interests.latest)
    )
    content = [
        Candidate(card.id, card.story, share**2, "interests")
        for card, share in ranker.covering(interests.keywords, _RECALL)
    ]
    bar = bar_for(ranker.history.build.readers, ranker.settings, has_content=bool(content))
    chosen = [
        each._replace(reason="similar_readers") if each.reason == "also_read" else each
        for each in ranker.blend(bar, neighbours, content)
    ]
    if room := ranker.size - len(chosen):
        chosen += ranker.catalogue.newest({*ranker.hidden, *(it.story for it in chosen)}, room)
    return chosen
