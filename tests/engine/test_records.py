from concurrent.futures import ThreadPoolExecutor

import pytest

from engine.records import Record, Records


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
