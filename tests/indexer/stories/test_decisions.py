"""Splitting, merging and undoing, through the API and the command line."""

import re

import pytest

from corpus.reprints.grouping import MAX_WITNESSES
from corpus.reprints.sketch import sketches_of
from engine.gateway import put_action
from engine.records import Records
from indexer.stories import decisions, filing, placing
from indexer.stories.decision_records import Decision
from indexer.stories.decisions import merge_stories, undo_decision
from indexer.stories.lookups import story_of
from indexer.upkeep.rebuild import rebuild
from indexer.writing.writer import delete_article, write_articles
from tests.reprinting import copies, drifting
from tests.stored import stories_in

A, B = copies("a", 3), copies("b", 2)


def split(client, article_id):
    return client.post(f"/api/articles/{article_id}/split")


def merge(client, article_id, other_id):
    return client.post("/api/stories/merge", json={"article_id": article_id, "other_id": other_id})


def undo(client, answer):
    return client.post(f"/api/decisions/{answer.json()['decision']['id']}/undo")


def twin(original, article_id):
    return original.model_copy(update={"id": article_id})


def test_a_split_moves_the_link_of_a_chain_and_no_other(store, client):
    write_articles(store, drifting("d", 4))
    assert stories_in(store) == [["d0", "d1", "d2", "d3"]]
    story = story_of(store, "d3")
    client.post("/api/stories/split", json={"article_ids": ["d1", "d2"]})
    assert story_of(store, "d3") == story
    rebuild(store)
    assert stories_in(store) == [["d0", "d3"], ["d1", "d2"]]


def test_a_later_copy_follows_a_split_unless_one_that_stayed_is_as_close(store, client):
    write_articles(store, [*A, twin(A[2], "stayed")])
    split(client, "a1")
    split(client, "a2")
    mark = client.post("/api/monitors", json={"name": "n", "q": A[0].content[:4]}).json()
    write_articles(store, [twin(A[1], "follows"), twin(A[2], "tied"), twin(A[0], "stays")])
    assert stories_in(store) == [["a0", "stayed", "stays", "tied"], ["a1", "follows"], ["a2"]]
    assert client.get(f"/api/monitors/{mark['id']}").json()["new_stories"] == 0


def test_an_undo_takes_one_decision_away_and_keeps_the_later_ones(store, client):
    write_articles(store, A + B + copies("c", 1))
    ids = story_of(store, "a0"), story_of(store, "b0")
    preview = client.get("/api/stories/merge?article_id=b1&other_id=a1").json()
    assert (preview["story"]["articles"], preview["other"]["articles"]) == (2, 3)
    first = merge(client, "b1", "a1")
    merge(client, "a2", "c0")
    assert undo(client, first).json() == undo(client, first).json()
    assert stories_in(store) == [["a0", "a1", "a2", "c0"], ["b0", "b1"]]
    assert (story_of(store, "a0"), story_of(store, "b0")) == ids
    listed = client.get("/api/decisions").json()["decisions"]
    assert [(d["moved"]["articles"], d["stayed"]["articles"], d["undone"]) for d in listed] == [
        (1, 5, False),
        (2, 3, True),
    ]


def test_decisions_of_format_1_keep_their_meaning_and_can_be_undone(store, client, tingchao):
    stored = {"s": ("split", ["a1"]), "m": ("merge", ["a0", "a2", "b0"])}
    index = store.index("decisions")
    store.engine.bulk(
        put_action(index, id_, {"kind": kind, "articles": articles})
        for id_, (kind, articles) in stored.items()
    )
    store.engine.refresh(index)
    write_articles(store, A + B)
    assert stories_in(store) == [["a0", "a2", "b0", "b1"], ["a1"]]
    assert "Split off" in tingchao("stories", "split", "a2", "b0").stdout
    assert client.get("/decisions").text.count('name="decision_id"') == 3
    assert len(tingchao("stories", "decisions").stdout.splitlines()) == 3
    for decision_id in stored:
        assert tingchao("stories", "undo", decision_id).exit_code == 0
    assert stories_in(store) == [["a0", "a1"], ["a2", "b0"], ["b1"]]
    asked = tingchao("stories", "merge", "a0", "b1")
    assert asked.exit_code == 1
    assert re.findall(r"A story of \d", asked.stdout) == ["A story of 2", "A story of 1"]
    tingchao("stories", "merge", "a0", "b1", "--yes")
    listed = tingchao("stories", "copies", "b1").stdout.splitlines()
    assert sorted(line.split("\t")[0] for line in listed) == ["a0", "a1", "b1"]


@pytest.mark.slow
def test_large_stories_move_in_bounded_turns_and_a_killed_move_is_finished(store, monkeypatch):
    size, a_turn = 200, 40
    write_articles(store, copies("a", size + 1) + copies("b", size))
    monkeypatch.setattr(decisions, "COPIES_A_TURN", a_turn)
    sketched, place = [], placing.Placer.place

    def counting(*arguments, **options):
        if len(sketched) == 3:
            sketched.append(0)
            raise KeyboardInterrupt
        sketched.append(0)
        return place(*arguments, **options)

    def sketcher(articles):
        sketched[-1] += len(articles)
        return sketches_of(articles)

    monkeypatch.setattr(placing.Placer, "place", counting)
    monkeypatch.setattr(filing, "sketches_of", sketcher)
    with pytest.raises(KeyboardInterrupt):
        merge_stories(store, "b199", "a0")
    assert len(stories_in(store)) == 2
    write_articles(store, copies("b", size + 1)[size:])
    decisions.finish_decisions(store)
    assert [*map(len, stories_in(store))] == [2 * size + 2]

    (decision,) = Records(store, Decision).find()
    assert decision.unfinished is None
    sketched.append(0)  # An undo first reads which stories the decision is in.
    undo_decision(store, decision.id)
    assert [{id_[0] for id_ in story} for story in stories_in(store)] == [{"a"}, {"b"}]
    assert max(sketched) <= a_turn + 3 * MAX_WITNESSES


def test_a_split_outlasts_edits_deletion_and_later_copies(store, client):
    write_articles(store, A)
    answer = split(client, "a0").json()
    assert answer["story_id"] == client.get("/api/articles/a0").json()["story_id"]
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


def test_a_faulty_decision_changes_nothing(store, client):
    write_articles(store, A + B)
    for ids, status in (([], 422), (["a0", "b0"], 400), ([*map(str, range(101))], 413)):
        assert client.post("/api/stories/split", json={"article_ids": ids}).status_code == status
    whole = client.post("/api/stories/split", json={"article_ids": ["b0", "b1"]})
    assert whole.json()["decision"] is merge(client, "a0", "a1").json()["decision"] is None
    assert client.post("/api/decisions/none/undo").status_code == 404
    assert split(client, "nobody").status_code == 404
    assert merge(client, "a0", "nobody").status_code == 404
    assert merge(client, "a0", "a0").status_code == 400
    assert store.engine.count(store.index("decisions")) == 0
