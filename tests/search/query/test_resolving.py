"""A search is resolved once, and its variants share what was looked up."""

import pytest

from accounts.callers import LOCAL
from indexer.writing.writer import write_articles
from monitoring.monitors import create_monitor
from monitoring.plans import Plan
from monitoring.triage import Flagging, flag_stories
from search.paging.results import on_latest
from search.service import Service
from tests.searching import story


@pytest.fixture
def watched(store):
    """A monitor with one old story and two new ones, of three and two articles."""
    service = Service(store)
    write_articles(store, story("old"))
    monitor = create_monitor(service, Plan(name="云溪", q="云溪"))
    write_articles(store, [*story("a", 3), *story("b", 2, minutes=9)])
    return service, monitor, on_latest(service, monitor.search(monitor.seen), lambda each: each)


def test_another_order_asks_the_engine_nothing(watched, monkeypatch):
    service, _, new = watched
    with monkeypatch.context() as patch:
        for asking in ("search", "search_snapshot", "count"):
            patch.setattr(service.store.engine, asking, lambda *_: pytest.fail("Asked again."))
        oldest = new.changed(sort="oldest", dedup="off")
    assert [hit.document["id"][0] for hit in oldest.hits(9, None)] == [*"aaabb"]


def test_the_parts_of_one_answer_agree_about_a_flag_that_is_set_meanwhile(watched):
    service, monitor, new = watched
    flag_stories(service, monitor.id, LOCAL, Flagging(ids=["a-0"], flag="irrelevant"))
    assert (new.total(), new.changed(new_after=0).total()) == (5, 6)
    assert on_latest(service, monitor.search(), lambda later: later.total()) == 3
