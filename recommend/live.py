"""The live path: what the events since the last build add to one story's neighbours.

It is worked out from the stored events when a list is asked for, so there is no state to lose,
share or count twice. The factors are those of `formula.sql`, and a test holds the two equal.
"""

import math
from collections import Counter, defaultdict
from functools import cache

from recommend.order import best_ids
from recommend.settings import ActionWeights, RecommendSettings
from recommend.sources import Card, Catalogue, History, Neighbours
from recommend.trails import ACTION_BITS
from recommend.trending import DAY, HOUR

# Very old actions stay above zero, which a float would reach after about a thousand halvings.
MAX_HALVINGS = 900
# Each of these is looked up in the engine while the reader waits.
_SHORTLIST = 30


def live_neighbours(
    source: Card, catalogue: Catalogue, history: History, settings: RecommendSettings
) -> Neighbours:
    sums, shared_readers = _sums_over_readers(source, history, settings)
    ids = best_ids(sums, min(settings.shortlist, _SHORTLIST))
    audiences = history.audiences(ids)
    cards = catalogue.cards(ids) if "profile" in settings.factors else {}
    scores = {}
    for article_id in ids:
        score = sums[article_id]
        if article_id in cards:
            score *= profile(source, cards[article_id], settings.profile_floor)
        if (audience := audiences.get(article_id, 0)) > settings.popular_after:
            score *= (settings.popular_after / audience) ** settings.damping
        scores[article_id] = settings.recency_scale * score
    support = sum(sums[article_id] for article_id in ids)
    return Neighbours(scores, support, {each: shared_readers[each] for each in ids}, audiences)


def _sums_over_readers(
    source: Card, history: History, settings: RecommendSettings
) -> tuple[dict[str, float], Counter[str]]:
    now, reach, backward_share = history.now, settings.max_steps, settings.backward_share
    behaviour = _behaviour_table(settings.weights if "behaviour" in settings.factors else None)
    half_life = _half_life(settings)
    by_proximity = "proximity" in settings.factors
    sums: defaultdict[str, float] = defaultdict(float)
    shared_readers: Counter[str] = Counter()
    for trail in history.trails(source, history.build.now - round(settings.live_days * DAY)):
        if (here := trail.steps.get(source.story)) is None:
            continue
        visit = trail.visits[here]
        with_all, with_built = behaviour[visit.actions], behaviour[visit.built_actions]
        activity = _activity(len(trail.visits), settings)
        for there in range(max(here - reach, 0), min(here + reach + 1, len(trail.visits))):
            _, _, article_id, last_at, actions, built_actions = trail.visits[there]
            shared_readers[article_id] += 1
            # Two old visits gain nothing, unless a new action has deepened them.
            gain = with_all[actions] - with_built[built_actions]
            if gain > 0 and there != here:
                gain *= activity * 0.5 ** min((now - last_at) / half_life, MAX_HALVINGS)
                if by_proximity:
                    gain *= (1 if there > here else backward_share) / (there - here) ** 2
                sums[article_id] += gain
    return sums, shared_readers


def profile(one: Card, other: Card, floor: float) -> float:
    likeness = [
        (len(ours & theirs) + floor) / math.sqrt(len(ours) * len(theirs))
        for ours, theirs in zip(one.profile, other.profile, strict=True)
        if ours and theirs
    ]
    return sum(likeness) if likeness else 1.0


def decay(age: int, settings: RecommendSettings) -> float:
    return math.pow(0.5, min(max(age, 0) / _half_life(settings), MAX_HALVINGS))


def _half_life(settings: RecommendSettings) -> float:
    return settings.half_life_hours * HOUR if "recency" in settings.factors else math.inf


def _activity(stories: int, settings: RecommendSettings) -> float:
    if "activity" not in settings.factors or stories < 2:
        return 1.0
    return 1 / (math.log(stories, settings.activity_base) + settings.activity_offset)


@cache
def _behaviour_table(weights: ActionWeights | None) -> list[list[float]]:
    """The behaviour factor for any two sets of actions; 0 where a set is empty."""

    def weights_in(actions: int) -> list[float]:
        return [getattr(weights, name) for name, bit in ACTION_BITS.items() if actions & bit]

    def behaviour(one: int, other: int) -> float:
        if not (one and other and weights):
            return float(bool(one and other))
        return sum(weights_in(one & other)) or min(weights_in(one | other))

    sets = range(1 << len(ACTION_BITS))
    return [[behaviour(one, other) for other in sets] for one in sets]
