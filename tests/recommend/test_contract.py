"""What holds for every list, whichever strategy made it."""

from typing import get_args

import pytest

from engine.gateway import delete_action
from recommend.build import build_neighbours
from recommend.events import record_events
from recommend.settings import RecommendSettings, Strategy
from tests.recommending import document, event, ids_of, put, views

STORIES = ["source", "twice", "read", "deleted", "one", "two"]


@pytest.fixture(scope="module", params=["live", "built"])
def client(request, new_store, client_of):
    store = new_store(shards=3 if request.param == "built" else 1)
    copies = {f"{story}/{n}": story for story in STORIES for n in (1, 2)}
    put(store, [document(each, "云溪停水抢修", story) for each, story in copies.items()])
    events = [event("me", "read/2"), event("me", "source/2", 1)]
    for reader, n in enumerate([1, 2] * 4):
        events += views(
            f"reader{reader}", [*(f"{story}/{n}" for story in STORIES), "never imported"]
        )
    record_events(store, events, wait=True)
    if request.param == "built":
        build_neighbours(store, RecommendSettings())
    index = store.index("articles")
    store.engine.bulk([delete_action(index, "deleted/1"), delete_action(index, "deleted/2")])
    store.engine.refresh(index)
    return client_of(store)


@pytest.fixture(params=[*get_args(Strategy), "feed"])
def ask(request, client):
    if request.param == "feed":
        return lambda **more: client.get("/api/readers/me/feed", params=more)
    params = {"strategy": request.param, "user_id": "me"}
    return lambda **more: client.get("/api/articles/source/1/related", params=params | more)


def test_a_list_holds_each_other_unread_story_once(ask):
    assert sorted(each.partition("/")[0] for each in ids_of(ask())) == ["one", "twice", "two"]


def test_hits_are_ranked_and_explained(ask):
    hits = ask().json()["hits"]
    scores = [hit["score"] for hit in hits]
    assert scores == sorted(scores, reverse=True)
    assert scores[-1] > 0
    assert all(hit["reason"][0].isupper() and hit["title"] == "云溪停水抢修" for hit in hits)


def test_size_is_obeyed_and_bounded(ask):
    assert len(ids_of(ask(size=2))) == 2
    assert ask(size=101).status_code == 422


def test_an_unknown_article_or_strategy_is_refused(client):
    assert client.get("/api/articles/deleted/1/related").status_code == 404
    refused = client.get("/api/articles/source/1/related?strategy=magic")
    assert refused.status_code == 422
    assert "keywords" in refused.json()["detail"]
