"""A/B tests: dealing readers to strategies, and recording what each was shown."""

import secrets
import time
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from corpus.article import key_of
from engine.gateway import put_action
from engine.store import Store
from recommend.events import willing_among
from recommend.settings import Experiment, Strategy


def arm_of(experiment: Experiment, user_id: str) -> Strategy:
    """The same in every process, whatever the order in which the arms were written."""
    arms = sorted(experiment.arms)
    bounds = list(accumulate(experiment.arms[arm] for arm in arms))
    return arms[bisect_right(bounds, key_of(f"{experiment.name}/{user_id}") % bounds[-1])]


def record_impression(
    store: Store, experiment: Experiment, user_id: str, item_ids: Sequence[str]
) -> None:
    """An empty list is recorded too, or a strategy could win by seldom answering."""
    impression = {
        "experiment": experiment.name,
        "arm": arm_of(experiment, user_id),
        "user_id": user_id,
        "item_ids": item_ids,
        "timestamp": time.time_ns() // 1_000_000,
    }
    with willing_among(store, [user_id]) as willing:
        if willing:
            index = store.index("impressions")
            store.engine.bulk([put_action(index, secrets.token_hex(16), impression)])
