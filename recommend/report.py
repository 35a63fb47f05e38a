"""An experiment's result: what each arm's readers did with the lists that they were shown."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist

from more_itertools import chunked

from corpus.errors import NotFound
from engine.connection import Json
from engine.store import Store
from recommend.build import stored_acts
from recommend.catalogue import MAX_TERMS
from recommend.trails import Act
from recommend.trending import HOUR

ATTRIBUTION_WINDOW = HOUR
_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Rate:
    """A share of impressions, with its 95% confidence interval."""

    rate: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.rate:.1%} ({self.low:.1%} to {self.high:.1%})"


@dataclass(frozen=True)
class ArmReport:
    arm: str
    readers: int
    impressions: int
    click_rate: Rate
    deep_action_rate: Rate


def experiment_report(store: Store, name: str) -> list[ArmReport]:
    impressions, clicks, deep_actions = (defaultdict[str, list[int]](list) for _ in range(3))
    for shown, acts in _by_reader(store, name):
        clicked, deepened = _credited(shown, acts)
        for arm in {each["arm"] for each in shown}:
            places = {place for place, each in enumerate(shown) if each["arm"] == arm}
            impressions[arm].append(len(places))
            clicks[arm].append(len(places & clicked))
            deep_actions[arm].append(len(places & deepened))
    if not impressions:
        raise NotFound(f"No reader has been shown a list in the experiment {name!r}.")
    return [
        ArmReport(arm, len(n), sum(n), rate_of(clicks[arm], n), rate_of(deep_actions[arm], n))
        for arm, n in sorted(impressions.items())
    ]


def rate_of(successes: Sequence[int], trials: Sequence[int]) -> Rate:
    """Wilson's interval from each reader's counts.

    One reader's impressions are not independent, so the sample is taken to be only as large as
    the spread between readers bears out. Where that cannot be told, a reader counts once.
    """
    total = sum(trials)
    rate = sum(successes) / total
    spread = sum((won - rate * tried) ** 2 for won, tried in zip(successes, trials, strict=True))
    size = min(total, rate * (1 - rate) * total**2 / spread) if spread > 1e-9 else len(trials)
    centre = (rate + _Z**2 / (2 * size)) / (1 + _Z**2 / size)
    margin = _Z * math.sqrt(rate * (1 - rate) / size + _Z**2 / (4 * size**2)) / (1 + _Z**2 / size)
    return Rate(rate, max(min(centre - margin, rate), 0), min(max(centre + margin, rate), 1))


def _credited(shown: Sequence[Json], acts: Iterable[Act]) -> tuple[set[int], set[int]]:
    """The impressions that led to any action, and to more than a view.

    An action is credited to the latest list that held its article.
    """
    places = defaultdict(list)
    for place, impression in enumerate(shown):
        for article_id in impression["item_ids"]:
            places[article_id].append(place)
    clicked, deepened = set(), set()
    for act in acts:
        for place in reversed(places.get(act.item_id, ())):
            # Many clients send whole seconds.
            if 0 <= act.timestamp - shown[place]["timestamp"] // 1000 * 1000 <= ATTRIBUTION_WINDOW:
                clicked.add(place)
                if act.action != "view":
                    deepened.add(place)
                break
    return clicked, deepened


def _by_reader(store: Store, name: str) -> Iterator[tuple[list[Json], list[Act]]]:
    index = store.index("impressions")
    store.engine.refresh(index)
    shown = defaultdict(list)
    for hit in store.engine.scan(index, {"query": {"term": {"experiment": name}}}):
        shown[hit["_source"]["user_id"]].append(hit["_source"])
    for readers in chunked(shown, MAX_TERMS):
        acts = defaultdict(list)
        for act in stored_acts(store, {"terms": {"user_id": readers}}):
            acts[act.user_id].append(act)
        for reader in readers:
            yield sorted(shown[reader], key=lambda each: each["timestamp"]), acts[reader]
