"""Flags, notes and assignees."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import pytest

from accounts.callers import Caller
from indexer.stories.decisions import merge_stories, split_article
from indexer.upkeep.rebuild import rebuild
from indexer.writing import removing
from indexer.writing.writer import delete_article, write_articles
from monitoring import monitors
from monitoring.alerts import deliver_alerts
from monitoring.plans import Plan
from monitoring.rules import Alerts
from monitoring.status import status_of
from monitoring.triage import Flagging, flag_stories
from outbound.channels.webhooks import Webhook
from search.service import Service
from tests.searching import hits_of, ids_of, story
from tingchao.jobs import retain

LAN, MU = Caller("岚", "analyst", "1"), Caller("穆", "analyst", "2")


@pytest.fixture(scope="module")
def store(new_store):
    store = new_store()
    write_articles(store, [each for seed in "abcde" for each in story(seed, 2)])
    return store


@pytest.fixture
def monitor(store):
    monitor = monitors.create_monitor(Service(store), Plan(name="供水", q="云溪"))
    yield monitor
    monitors.delete_monitor(Service(store), monitor.id)


def flag(store, monitor, *ids, by=LAN, **changes):
    return flag_stories(Service(store), monitor.id, by, Flagging(ids=ids, **changes))


def test_every_filter_equals_a_scan(store, monitor):
    stand = {"a": "important", "b": "handled", "c": "irrelevant", "d": "none", "e": "none"}
    flag(store, monitor, "a-0", "b-1", "d-0", flag="irrelevant", assignee="穆")
    for seed in "abcd":
        flag(store, monitor, f"{seed}-1", flag=stand[seed])
    service, kinds = Service(store), sorted(set(stand.values()))
    for flags in [(), *combinations(kinds, 1), *combinations(kinds, 2)]:
        for assignee, theirs in (("", "abcde"), ("穆", "abd")):
            wanted = flags or ("important", "handled", "none")
            expected = {f"{s}-{n}" for s in theirs if stand[s] in wanted for n in "01"}
            assert ids_of(service, flags_of=monitor.id, flag=flags, assignee=assignee) == expected
    assert len(ids_of(service)) == 10


def test_two_who_edit_at_once_lose_nothing_and_a_repeat_adds_nothing(store, monitor):
    edits = [(LAN, {"note": "已联系水务"}), (MU, {"note": "待核实"}), (MU, {"flag": "important"})]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda edit: flag(store, monitor, "a-0", by=edit[0], **edit[1]), edits))
    triage = flag(store, monitor, "a-1", flag="important")["a-1"]
    assert {(act.by, act.note) for act in triage.notes} == {("岚", "已联系水务"), ("穆", "待核实")}
    assert (triage.flag, len(triage.history)) == ("important", 3)


def test_flags_are_exported(client, store, monitor):
    asked = {"ids": ["a-0"], "flag": "important", "note": "=1+1", "assignee": "穆"}
    assert client.post(f"/api/monitors/{monitor.id}/flags", json=asked).status_code == 200
    search = {"flags_of": monitor.id, "flag": "important", "format": "csv", "headers": "zh"}
    (row,) = csv.DictReader(io.StringIO(client.get("/api/search/export", params=search).text))
    assert (row["研判标记"], row["负责人"]) == ("重要", "穆")
    assert row["研判备注"].endswith(": =1+1")
    assert client.get("/api/search?flag=important").status_code == 400


def test_every_route_refuses_the_flags_of_an_unknown_monitor(client):
    routes = [
        (method, path)
        for path, operations in client.app.openapi()["paths"].items()
        for method, operation in operations.items()
        if any(each["name"] == "flags_of" for each in operation.get("parameters", ()))
    ]
    assert len(routes) >= 10
    for route in routes:
        answer = client.request(*route, params={"q": "云溪", "flags_of": "abc123"})
        assert answer.json()["detail"] == "There is no monitor with the id 'abc123'.", route


def test_irrelevant_silences_one_monitor_and_outlasts_regrouping(new_store, hook):
    service = Service(store := new_store())
    plans = [Plan(name=name, q="云溪") for name in "甲乙"]
    ours, theirs = (monitors.create_monitor(service, plan, Alerts(surge=2)) for plan in plans)
    *copies, later = story("a", 4)
    write_articles(store, [*copies, *story("b")])
    flag(store, ours, "a-0", flag="irrelevant")
    flag(store, ours, "b-0", flag="important")
    write_articles(store, [later])

    list(deliver_alerts(service, Webhook(hook.url)))
    told = {message["monitor"]["name"]: message["new_stories"] for _, message in hook.received}
    assert told == {"甲": 1, "乙": 2}
    assert [status_of(service, each).new_stories for each in (ours, theirs)] == [1, 2]

    split_article(store, "a-1")
    delete_article(store, "a-3")
    rebuild(store)
    assert ids_of(service, flags_of=ours.id) == {"a-1", "b-0"}
    merge_stories(store, "a-1", "b-0")
    assert [hit.triage.flag for hit in hits_of(service, flags_of=ours.id)] == ["important"]


def test_a_flag_outlasts_the_article_on_which_it_was_set(store, monitor):
    write_articles(store, story("z", 2, words="青禾"))
    flag(store, monitor, "z-0", flag="handled")
    delete_article(store, "z-0")
    assert ids_of(Service(store), flags_of=monitor.id, flag=["handled"]) == {"z-1"}


def test_retention_spares_the_stories_that_analysts_worked_on(new_store, monkeypatch):
    service = Service(store := new_store())
    monitor = monitors.create_monitor(service, Plan(name="供水", q="云溪"))
    small = ("noted", "assigned", "irrelevant", "unflagged", "untouched")
    articles = [*story("late", minutes=-99), *story("large", 13), *story("handled", 2)]
    write_articles(store, [*articles, *(story(seed)[0] for seed in small)])
    flag(store, monitor, "large-5", "unflagged-0", flag="important")
    flag(store, monitor, "unflagged-0", flag="none")
    flag(store, monitor, "handled-0", flag="handled")
    flag(store, monitor, "noted-0", "irrelevant-0", note="待核实")
    flag(store, monitor, "irrelevant-0", flag="irrelevant")
    flag(store, monitor, "assigned-0", assignee="穆")
    split_article(store, "handled-1")

    monkeypatch.setattr(removing, "ARTICLES_A_TURN", 10)
    retain(store, 30, lambda *_: flag(store, monitor, "late-0", flag="important"))
    whole = {f"large-{n}" for n in range(13)}
    assert ids_of(service) == whole | {"handled-0", "noted-0", "assigned-0", "late-0"}
    monitors.delete_monitor(service, monitor.id)
    retain(store, 30, lambda *_: None)
    assert ids_of(service) == set()
