"""Splitting and merging stories through the API."""

import random

from corpus.grouping import MAX_WITNESSES
from indexer.prepared import prepare
from indexer.writer import IndexWriter, delete_article, write_articles
from tests.reprinting import copies
from tests.stored import stories_in

A, B = copies("a", 3), copies("b", 2)


def split(client, article_id):
    return client.post(f"/api/articles/{article_id}/split")


def merge(client, article_id, other_id):
    return client.post("/api/stories/merge", json={"article_id": article_id, "other_id": other_id})


def test_a_split_outlasts_edits_deletion_and_later_copies(store, client):
    write_articles(store, A)
    answer = split(client, "a0").json()
    assert answer == {"story_id": client.get("/api/articles/a0").json()["story_id"]}
    assert stories_in(store) == [["a0"], ["a1", "a2"]]
    write_articles(store, [each.model_copy(update={"category": "民生"}) for each in A])
    delete_article(store, "a0")
    write_articles(store, copies("a", 4))
    assert stories_in(store) == [["a0"], ["a1", "a2", "a3"]]


def test_a_merge_takes_later_copies_and_outlasts_the_articles_it_was_asked_for(store, client):
    write_articles(store, A + B)
    assert merge(client, "a0", "b0").status_code == 200
    write_articles(store, copies("b", 3))
    delete_article(store, "a0")
    split(client, "b0")
    assert stories_in(store) == [["a1", "a2", "b1", "b2"], ["b0"]]


def test_the_latest_decision_wins(store, client):
    write_articles(store, A + B)
    split(client, "a1")
    merge(client, "a1", "b0")
    assert stories_in(store) == [["a0", "a2"], ["a1", "b0", "b1"]]
    split(client, "a1")
    merge(client, "a1", "a0")
    assert stories_in(store) == [["a0", "a1", "a2"], ["b0", "b1"]]


def test_decisions_reach_every_copy_of_a_flood(store, client):
    size = MAX_WITNESSES + 10
    write_articles(store, copies("a", size) + copies("b", size))
    merge(client, f"a{size - 1}", f"b{size - 1}")
    split(client, f"b{size - 2}")
    assert sorted(map(len, stories_in(store))) == [1, 2 * size - 1]


def test_decisions_hold_in_a_new_index_filled_in_any_order(store, client):
    write_articles(store, A + B)
    split(client, "a1")
    merge(client, "a2", "b1")
    store.publish("articles", store.create_version("articles"))
    writer = IndexWriter(store, store.live("articles"), turn=1)
    for each in random.Random(1).sample(A + B, 5):
        writer.put([prepare(each, writer.segmenter)])
    assert stories_in(store) == [["a0", "a2", "b0", "b1"], ["a1"]]


def test_a_faulty_decision_changes_nothing(store, client):
    write_articles(store, A)
    assert split(client, "nobody").status_code == 404
    assert merge(client, "a0", "nobody").status_code == 404
    assert merge(client, "a0", "a0").status_code == 400
    assert store.engine.count(store.index("decisions")) == 0
