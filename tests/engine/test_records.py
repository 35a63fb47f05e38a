from concurrent.futures import ThreadPoolExecutor

import pytest

from engine.errors import IncompatibleData
from engine.records import Record, Records, remove_matching
from engine.store import Store
from tests.stored import indexes_of


class Counter(Record):
    KIND = "deletions"

    turn: int = 0


@pytest.fixture
def counters(store):
    return Records(store, Counter)


def test_updates_at_the_same_time_all_count(counters):
    def add_one(_):
        counters.update("a/b ?#", lambda each: Counter(id=each.id, turn=each.turn + 1), start)

    start = Counter(id="a/b ?#")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(12)))
    assert list(counters.find()) == [Counter(id="a/b ?#", turn=12)]


def test_an_update_does_not_bring_back_a_record_that_was_removed_meanwhile(counters):
    def removed_first(counter):
        counters.remove("a")
        return Counter(id="a", turn=1)

    counters.put(Counter(id="a"))
    assert counters.update("a", removed_first) is None
    assert (counters.get("a"), counters.count()) == (None, 0)


def test_only_the_first_record_creates_the_index_and_other_processes_see_it(counters, store):
    counters.put()
    counters.remove("a")
    counters.refresh()
    assert counters.update("a", lambda each: each) is None
    assert (counters.get("a"), counters.count()) == (None, 0)
    assert [*counters.find(), *counters.page(["turn"], 5), *counters.holding("turn", ["0"])] == []
    assert indexes_of(store) == []

    Records(Store(store.engine, store.prefix), Counter).put(Counter(id="a"))
    assert list(counters.find()) == [Counter(id="a")]


def test_removing_by_a_query_finds_what_was_only_just_appended(counters, store):
    counters.put(Counter(id="kept", turn=1), Counter(id="old"))
    store.engine.request("PUT", f"/{store.index(Counter.KIND)}/_settings", {"refresh_interval": -1})
    counters.append(Counter(id="new"))
    assert remove_matching(store, Counter.KIND, {"term": {"turn": 0}}) == 2
    assert list(counters.get_all(["kept", "old", "new"])) == ["kept"]


def test_records_whose_alias_was_lost_do_not_pass_for_none(counters, store, monkeypatch):
    monkeypatch.setattr("engine.store._PATIENCE_WITH_ALIAS", 0)
    counters.put(Counter(id="a"))
    store.engine.request("DELETE", f"/{store.live(Counter.KIND).name}/_alias/*")
    with pytest.raises(IncompatibleData, match="alias"):
        Records(Store(store.engine, store.prefix), Counter).count()


def test_a_missing_id_that_reads_like_a_fault_is_only_missing(counters):
    counters.put(Counter(id="a"))
    for record_id in ("flood-stage", "No search context found", "node_closed_exception"):
        assert counters.update(record_id, lambda each: each) is None
