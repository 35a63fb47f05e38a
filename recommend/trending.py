"""Heat: an article's readers in each recent period, the older periods counting less.

Periods double in length as they age, so a dozen of them tell minutes apart and reach back days.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from recommend.order import best_ids
from recommend.settings import RecommendSettings

HOUR = 3_600_000
DAY = 24 * HOUR
ARTICLES_A_PERIOD = 40
_LENGTHS = [HOUR // 16 * 2**doublings for doublings in range(11)]
_HOTTEST = 100
_NEXT_HALF_LIFE, _LONGEST_HALF_LIFE_HOURS = 4, 96
# How lively the site is just now is judged over the same hours, whatever its pace.
_LIVELINESS_HALF_LIFE_HOURS = 3


class Period(NamedTuple):
    start: int
    end: int
    """The first moment after it."""


Readers = Mapping[Period, Mapping[str, int]]
"""Each period's busiest articles, with their numbers of different readers. The latest is first."""


def periods_until(now: int) -> list[Period]:
    """Borders are round times, so that a period stays the same for as long as it is long."""
    borders = [now + 1, *(now - now % length - length for length in _LENGTHS)]
    return [Period(start, end) for end, start in pairwise(borders)]


def shares_of_a_reader(
    totals: Mapping[Period, float], hours: float, evidence: float
) -> list[float]:
    """What one reader in each period adds to an article's share of the site's attention.

    The half-life of `hours` has half the say once it has seen `evidence` readers. The rest goes
    to one four times as long, and so on, so that a quiet night is ranked by the day before.
    """
    weights = _weights([*totals], hours)
    seen = sum(weight * total for weight, total in zip(weights, totals.values(), strict=True))
    if hours * _NEXT_HALF_LIFE > _LONGEST_HALF_LIFE_HOURS:
        return [weight / (seen or 1) for weight in weights]
    slower = shares_of_a_reader(totals, hours * _NEXT_HALF_LIFE, evidence)
    return [(w + evidence * s) / (seen + evidence) for w, s in zip(weights, slower, strict=True)]


def heat_from(readers: Readers, settings: RecommendSettings) -> dict[str, float]:
    """The readers of the last few hours, shared out among the hottest articles."""
    totals = {period: sum(counts.values()) for period, counts in readers.items()}
    weights = _weights([*totals], _LIVELINESS_HALF_LIFE_HOURS)
    lately = sum(weight * total for weight, total in zip(weights, totals.values(), strict=True))
    shares = shares_of_a_reader(
        totals, settings.trending_half_life_hours, settings.trending_evidence
    )
    heat: dict[str, float] = {}
    for share, counts in zip(shares, readers.values(), strict=True):
        for article_id, count in counts.items():
            heat[article_id] = heat.get(article_id, 0) + lately * share * count
    return hottest(heat)


def hottest(heat: Mapping[str, float]) -> dict[str, float]:
    return {article_id: heat[article_id] for article_id in best_ids(heat, _HOTTEST)}


def _weights(periods: Sequence[Period], hours: float) -> list[float]:
    """The mean of the decay over each period."""
    now, rate = periods[0].end, math.log(2) / (hours * HOUR)
    return [
        math.exp(rate * (end - now)) * math.expm1(rate * (start - end)) / (rate * (start - end))
        for start, end in periods
    ]
