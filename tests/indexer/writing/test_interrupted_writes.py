"""A writer that stalls or fails leaves the stories of a clean run, and nothing newer is lost."""

import json
import time

import pytest

from corpus.article import Article
from engine.clock import WriteClock
from engine.errors import EngineError
from engine.state import SharedValue
from indexer.writing.turns import mend_late_writes
from indexer.writing.writer import delete_article, write_articles
from search.service import Service
from tests.fault_proxy import DROP, FaultProxy, Request, Response
from tests.searching import ids_of, story
from tests.stored import articles_in, stories_in

pytestmark = pytest.mark.slow


@pytest.fixture
def proxy(store, engine_url):
    write_articles(store, story("first"))
    with FaultProxy(engine_url) as proxy:
        yield proxy


def stall_in_first_bulk(proxy, store, meanwhile):
    """The lease expires, and `meanwhile` runs, before the bulk reaches the engine."""
    stalled = []

    def intercept(request):
        if request.path == "/_bulk" and not stalled:
            stalled.append(request)
            lease = SharedValue(store, "write-lease")
            lease.update(lambda value: value | {"holder": "stalled", "expires": 0})
            meanwhile()

    proxy.intercept = intercept


def test_a_stalled_writer_joins_its_articles_to_the_copies_that_overtook_it(store, proxy):
    pairs = [story(seed, 2) for seed in range(5)]
    marks = []

    def overtake():
        write_articles(store, [later for _, later in pairs])
        marks.append(WriteClock(store).last_finished())

    stall_in_first_bulk(proxy, store, overtake)
    outcomes = write_articles(proxy.store(store), [*(first for first, _ in pairs), *story("own")])

    assert outcomes == {"new": 6}
    assert stories_in(store) == [*([a.id, b.id] for a, b in pairs), ["first-0"], ["own-0"]]
    # A monitor that was checked during the stall has yet to hear of the late story.
    assert ids_of(Service(store), new_after=marks[0]) == {"own-0"}


def test_a_write_that_loses_the_lease_as_it_hands_it_on_is_searchable_on_return(store, proxy):
    service, lease, stalled = Service(store), SharedValue(store, "write-lease"), []
    assert ids_of(service) == {"first-0"}

    def stall_in_the_release(request):
        is_release = request.method == "PUT" and b'"holder":null' in request.body
        if is_release and not stalled:
            stalled.append(request)
            lease.update(lambda value: value | {"holder": "stalled", "expires": 0})

    proxy.intercept = stall_in_the_release
    assert write_articles(proxy.store(store), story("late")) == {"new": 1}
    assert stalled
    assert ids_of(service) == {"first-0", "late-0"}


def test_searches_show_what_a_killed_write_did_without_waiting_for_another(store, proxy):
    service, lease = Service(store), WriteClock(store)
    write_articles(store, story("deleted"))
    assert ids_of(service) == {"first-0", "deleted-0"}
    sent = []

    def die_after_the_bulk(request):
        if sent:
            return Response(400, b'{"error": "killed"}')
        if b"external_gte" in request.body:
            sent.append(request)
        return None

    def killed(write):
        sent.clear()
        with pytest.raises(EngineError):
            write(proxy.store(store))
        SharedValue(store, "write-lease").update(lambda value: value | {"expires": 0})

    proxy.intercept = die_after_the_bulk
    killed(lambda through: delete_article(through, "deleted-0"))
    assert ids_of(service) == {"first-0"}
    mark = lease.last_finished()
    killed(lambda through: write_articles(through, story("added")))
    assert ids_of(service) == {"first-0", "added-0"}

    mend_late_writes(store)
    assert ids_of(service, new_after=mark) == {"added-0"}


def test_a_late_bulk_overwrites_nothing_newer_and_the_rest_is_written(store, proxy):
    newer = Article(id="edited-0", title="后来改写的标题")

    def overtake():
        write_articles(store, [newer, *story("deleted")])
        delete_article(store, "deleted-0")

    stall_in_first_bulk(proxy, store, overtake)
    write_articles(proxy.store(store), [*story("edited"), *story("deleted"), *story("rest")])

    stored = articles_in(store)
    assert sorted(stored) == ["edited-0", "first-0", "rest-0"]
    assert stored["edited-0"][0] == newer


def test_a_late_bulk_whose_sender_is_gone_is_mended_by_the_clean_up(store, proxy):
    (original, copy), held = story("a", 2), []
    proxy.intercept = lambda r: held.append(r) or DROP if r.path == "/_bulk" else None
    with pytest.raises(EngineError):
        write_articles(proxy.store(store), [original, *story("deleted")])
    write_articles(store, [copy, *story("deleted")])
    delete_article(store, "deleted-0")
    # The engine forgets a deleted document's version after a minute.
    store.engine.request("PUT", f"/{store.index('articles')}/_settings", {"gc_deletes": "0s"})
    time.sleep(0.5)
    proxy.forward(held[0])
    assert stories_in(store) == [["a-0"], ["a-1"], ["deleted-0"], ["first-0"]]

    mend_late_writes(store)

    assert stories_in(store) == [["a-0", "a-1"], ["first-0"]]


@pytest.mark.parametrize("is_edited", [False, True], ids=["copied", "edited"])
def test_monitors_hear_of_a_late_bulks_story_whatever_comes_before_the_clean_up(
    store, proxy, is_edited
):
    (late, copy), held, lease = story("a", 2), [], WriteClock(store)
    proxy.intercept = lambda r: held.append(r) or DROP if r.path == "/_bulk" else None
    with pytest.raises(EngineError):
        write_articles(proxy.store(store), [late])
    write_articles(store, story("other"))
    mark = lease.last_finished()
    proxy.forward(held[0])
    store.engine.refresh(store.index("articles"))

    write_articles(store, [late.model_copy(update={"title": "补上的标题"}) if is_edited else copy])
    before, mark = ids_of(Service(store), new_after=mark), lease.last_finished()
    mend_late_writes(store)

    after = ids_of(Service(store), new_after=mark)
    assert [*before, *after] == ["a-0" if is_edited else "a-1"]


@pytest.mark.parametrize("landed", [slice(0, 10), slice(32, None), slice(1, None, 2)])
def test_a_batch_that_fails_part_way_and_is_retried_gives_a_clean_runs_stories(
    store, proxy, landed
):
    flood = story("flood", 40)

    def intercept(request):
        if request.path != "/_bulk":
            return None
        lines = request.body.splitlines(keepends=True)
        actions = [lines[at] + lines[at + 1] for at in range(0, len(lines), 2)]
        proxy.forward(Request("POST", request.target, request.headers, b"".join(actions[landed])))
        return Response(503, json.dumps({"error": "the node went away"}).encode())

    proxy.intercept = intercept
    with pytest.raises(EngineError):
        write_articles(proxy.store(store), flood)
    write_articles(store, flood)

    assert stories_in(store) == [["first-0"], sorted(each.id for each in flood)]
