"""A correction reaches the right articles, whatever is written afterwards."""

import random

import pytest

from corpus.article import Article
from corpus.errors import NotFound
from corpus.tone import TONES
from corpus.tone.model import shipped_model
from indexer.stories import reach
from indexer.stories.decisions import merge_stories, split_article
from indexer.tones.correcting import correct_tone, take_back_correction
from indexer.upkeep.backup import back_up
from indexer.upkeep.rebuild import rebuild
from indexer.upkeep.restore import Backup
from indexer.writing.writer import delete_article, write_articles
from tests.searching import story
from tests.stored import documents_in, indexes_of, stories_in


def corrected(store):
    documents = documents_in(store, "articles")
    return {id_: each["tone"] for id_, each in documents.items() if each["tone_by"] == "person"}


def all_of(articles, tone):
    return {article.id: tone for article in articles}


def test_a_correction_outlasts_an_edit_a_rebuild_and_a_restore(store, tmp_path):
    first, second, late, later = story("a", 4, extra={"情感": "中性"})
    write_articles(store, [first, second, *story("b", 2)])
    assert not any("corrections" in name for name in indexes_of(store))
    correct_tone(store, "a-1", "negative", "story")
    correct_tone(store, "b-1", "positive")
    expected = all_of([first, second], "negative") | {"b-1": "positive"}
    assert write_articles(store, [first, second]) == {"unchanged": 2}
    assert corrected(store) == expected

    delete_article(store, "b-1")
    write_articles(store, [*story("b", 2, source="北岭晚报"), late])
    expected[late.id] = "negative"
    assert corrected(store) == expected
    rebuild(store)
    assert corrected(store) == expected

    back_up(store, tmp_path / "saved")
    take_back_correction(store, late.id, "story")
    assert corrected(store) == {"b-1": "positive"}
    assert documents_in(store, "articles")[late.id]["tone_by"] == "supplied"
    Backup(tmp_path / "saved").restore(store, replace=True)
    write_articles(store, [later])
    assert corrected(store) == expected | {later.id: "negative"}
    with pytest.raises(NotFound):
        correct_tone(store, "nobody", "negative")


def test_copies_past_the_named_ones_follow_and_a_rebuild_catches_up(store, monkeypatch):
    monkeypatch.setattr(reach, "MAX_NAMED", 3)
    copies, other = story("a", 8), story("b", 2)
    write_articles(store, [*copies, *other])
    correct_tone(store, "b-0", "neutral", "story")
    changes = [
        lambda: (
            correct_tone(store, "a-5", "positive", "story"),
            take_back_correction(store, "b-1", "story"),
        )
    ]
    rebuild(store, on_progress=lambda _: changes and changes.pop()())
    assert corrected(store) == all_of(copies, "positive")


class Reference:
    """The rule by brute force: of the corrections that reach an article, the last wins."""

    def __init__(self, store):
        self.store, self.corrections = store, []

    def take_back(self, article_id, scope):
        stories = stories_in(self.store)
        (own,) = (set(each) for each in stories if article_id in each)
        elsewhere = {id_ for each in stories for id_ in each} - own
        for its_scope, _, named in self.corrections:
            if its_scope == scope == "article":
                named.discard(article_id)
            elif its_scope == scope and named & own:
                named &= elsewhere
        return own if scope == "story" else {article_id}

    def correct(self, article_id, tone, scope):
        self.corrections.append((scope, tone, self.take_back(article_id, scope)))

    def tones(self):
        stories = stories_in(self.store)
        return {
            id_: tone
            for scope, tone, named in self.corrections
            for each in stories
            for id_ in each
            if id_ in named or (scope == "story" and named.intersection(each))
        }


@pytest.mark.slow
def test_any_order_of_corrections_writes_splits_and_merges_follows_the_rule(store):
    chance, reference = random.Random(3), Reference(store)
    pool = [*story("a", 4), *story("b", 4), *story("c", 4)]
    write_articles(store, pool[::2])
    for step in ["correct", "write", "merge", "correct", "delete", "write", "split", "undo"] * 4:
        one, other = chance.sample(sorted(documents_in(store, "articles")), 2)
        tone, scope = chance.choice(TONES), chance.choice(["article", "story", "story"])
        if step == "correct":
            correct_tone(store, one, tone, scope)
            reference.correct(one, tone, scope)
        elif step == "undo":
            take_back_correction(store, one, scope)
            reference.take_back(one, scope)
        elif step == "write":
            write_articles(store, chance.sample(pool, 2))
        elif step == "merge":
            merge_stories(store, one, other)
        else:
            (split_article if step == "split" else delete_article)(store, one)
        assert corrected(store) == reference.tones(), step
    for document in documents_in(store, "articles").values():
        if document["tone_by"] == "model":
            assert document["tone"] == shipped_model().guess(Article.model_validate(document))
