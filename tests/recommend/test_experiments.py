import json
import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from recommend.experiments import arm_of
from recommend.report import rate_of
from recommend.settings import Experiment, RecommendSettings
from tests.recommending import document, ids_of, put

EXPERIMENT = Experiment(name="spring", arms={"mlt": 3, "cf": 1})
READERS = [f"u{n}" for n in range(4000)]


def test_readers_are_dealt_by_share_and_keep_their_arm():
    arms = [arm_of(EXPERIMENT, reader) for reader in READERS]
    assert Counter(arms)["cf"] == pytest.approx(1000, abs=90)
    reordered = Experiment(name="spring", arms={"cf": 1, "mlt": 3})
    assert [arm_of(reordered, reader) for reader in READERS] == arms
    renamed = Experiment(name="summer", arms=EXPERIMENT.arms)
    assert [arm_of(renamed, reader) for reader in READERS] != arms


def test_the_report_credits_later_actions_on_shown_articles(store, client_of, tingchao):
    put(store, [document(each, "云溪停水") for each in "ab"])
    client = client_of(store, recommend=RecommendSettings(experiment=EXPERIMENT))
    assert client.get("/api/experiments/spring").status_code == 404
    mlt, cf = ([r for r in READERS if arm_of(EXPERIMENT, r) == arm] for arm in ("mlt", "cf"))
    for reader in mlt[:5]:
        assert ids_of(client.get(f"/api/articles/a/related?user_id={reader}")) == ["b"]
    assert ids_of(client.get(f"/api/articles/a/related?user_id={cf[0]}")) == []
    client.get(f"/api/articles/a/related?user_id={cf[1]}&strategy=auto")
    before = (datetime.now(UTC) - timedelta(hours=1)).isoformat()
    events = [
        {"user_id": mlt[0], "item_id": "b"},
        {"user_id": mlt[1], "item_id": "b"},
        {"user_id": mlt[1], "item_id": "b", "action": "like"},
        {"user_id": mlt[2], "item_id": "not shown"},
        {"user_id": mlt[3], "item_id": "b", "timestamp": before},
    ]
    assert client.post("/api/events", json=events).status_code == 200

    report = client.get("/api/experiments/spring").json()
    assert [
        (arm["arm"], arm["impressions"], arm["click_rate"]["rate"], arm["deep_action_rate"]["rate"])
        for arm in report["arms"]
    ] == [("cf", 1, 0, 0), ("mlt", 5, 0.4, 0.2)]
    assert json.loads(tingchao("recommend", "report", "spring", "--json").stdout) == report
    assert "40.0% (11.8% to 76.9%)" in tingchao("recommend", "report", "spring").stdout

    client.delete(f"/api/readers/{cf[0]}")
    assert len(client.get("/api/experiments/spring").json()["arms"]) == 1


def test_intervals_hold_the_true_rate_though_readers_differ():
    pick = random.Random(1)
    covered = 0
    for _ in range(300):
        trials = [pick.choice([1, 2, 30]) for _ in range(150)]
        keenness = [pick.choice([0.0, 0.0, 0.6]) for _ in trials]
        wins = [
            sum(pick.random() < p for _ in range(n)) for p, n in zip(keenness, trials, strict=True)
        ]
        interval = rate_of(wins, trials)
        covered += interval.low <= 0.2 <= interval.high
    assert 0.91 <= covered / 300 <= 0.99
