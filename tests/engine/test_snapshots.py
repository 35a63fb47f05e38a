"""Walks that go on while the index changes."""

import pytest

from corpus.errors import NotFound
from engine import snapshots
from engine.errors import EngineUnavailable
from indexer.writing.writer import delete_article, write_articles
from search.paging.results import search_page
from search.query.criteria import Search
from search.service import Service
from tests.searching import story


def open_snapshots(store):
    statistics = store.engine.request("GET", f"/{store.alias('articles')}/_stats/search")
    return statistics["_all"]["total"]["search"]["open_contexts"]


@pytest.mark.parametrize("sort", ["relevance", "newest", "oldest"])
def test_a_walk_during_writes_shows_each_story_of_its_start_once(store, sort):
    originals = [story(seed, minutes=seed)[0] for seed in range(8)]
    write_articles(store, originals)
    search = Search(q="云溪", sort=sort)
    page = search_page(Service(store), search, 3)
    seen = [hit.id for hit in page.hits]
    delete_article(store, "4-0")
    while page.has_next:
        # Fresh copies of every story, which rank before the cursor in each sort.
        fresh = [
            copy.model_copy(update={"id": f"{copy.id}/{len(seen)}/{minutes}", "title": "云溪"})
            for minutes in (-99, 99)
            for seed in range(8)
            for copy in story(seed, minutes=minutes)
        ]
        write_articles(store, fresh)
        page = search_page(Service(store), search, 3, page.next_cursor)  # As another process.
        seen += [hit.id for hit in page.hits]
    assert sorted(seen) == [article.id for article in originals]


@pytest.mark.slow
def test_a_thousand_abandoned_searches_hold_few_snapshots(store, monkeypatch):
    monkeypatch.setattr(snapshots, "MAX_SHARD_CONTEXTS", 5)
    service, search = Service(store), Search(dedup="off")
    write_articles(store, story("walked", 3))
    walk = search_page(service, search, 1, search_page(service, search, 1).next_cursor)
    for seed in range(10):
        write_articles(store, story(seed))
        for _ in range(100):
            assert search_page(service, search, 1).has_next
    assert open_snapshots(store) == 5
    assert not search_page(service, search, 1, walk.next_cursor).has_next


def test_an_expired_cursor_says_so_and_can_be_resumed(store, client):
    write_articles(store, [story(seed, minutes=seed)[0] for seed in range(4)])
    asked = {"sort": "oldest", "size": 2}
    cursor = client.get("/api/search", params=asked).json()["next_cursor"]
    for entry in snapshots.SharedValue(store, "snapshots").read()["entries"]:
        store.engine.close_snapshot(entry["engine_id"])

    expired = client.get("/api/search", params=asked | {"cursor": cursor})
    assert expired.status_code == 410
    assert "expired" in expired.json()["detail"]
    resumed = client.get("/api/search", params=asked | {"cursor": cursor, "resume": True}).json()
    assert ([hit["id"] for hit in resumed["hits"]], resumed["resumed"]) == (["2-0", "3-0"], True)


def test_writes_that_change_nothing_open_no_snapshot(store):
    service = Service(store)
    for _ in range(3):
        write_articles(store, story("a"))
        with pytest.raises(NotFound):
            delete_article(store, "none")
        search_page(service, Search(), 1)
    assert open_snapshots(store) == 1


def test_a_first_page_survives_losing_its_snapshot_twice_and_never_says_expired(store):
    write_articles(store, story("a"))

    def read_losing(times):
        losses = iter(range(times))

        def read(snapshot):
            if next(losses, None) is not None:
                store.engine.close_snapshot(snapshot._entry.engine_id)
            return len(snapshot.search({})["hits"]["hits"])

        return Service(store).snapshots.read_latest(read)

    assert read_losing(2) == 1
    with pytest.raises(EngineUnavailable):
        read_losing(99)
