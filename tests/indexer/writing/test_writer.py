import pytest

from corpus.article import Article
from corpus.errors import NotFound
from indexer.writing.prepared import prepare
from indexer.writing.turns import write_turn
from indexer.writing.writer import delete_article, write_articles


def test_writes_are_counted_as_new_updated_or_unchanged(store):
    first, second = Article(id="a", title="城东恢复供水"), Article(id="b", title="地铁三号线开通")
    assert write_articles(store, [first, second, second]) == {"new": 2, "unchanged": 1}
    edited = Article(id="a", title="城西恢复供水")
    assert write_articles(store, [edited, second]) == {"updated": 1, "unchanged": 1}
    assert store.engine.count(store.index("articles")) == 2


def test_a_deleted_article_is_gone_on_return(store):
    write_articles(store, [Article(id="a/1?", title="城东恢复供水")])
    delete_article(store, "a/1?")
    assert store.engine.count(store.index("articles")) == 0
    with pytest.raises(NotFound):
        delete_article(store, "a/1?")


def test_an_article_keeps_its_arrival_through_edits_and_moves(store):
    def stamps():
        return store.engine.get(store.index("articles"), ["a"], ["arrived", "turn"])["a"]

    write_articles(store, [Article(id="a", title="城东恢复供水")])
    first = stamps()
    write_articles(store, [Article(id="a", title="城西恢复供水")])
    with write_turn(store) as writer:
        writer.regroup(["a"])
        writer.put([prepare(Article(id="b", title="地铁开通"), writer.segmenter)], {"b": 7})
    assert stamps() == {"arrived": first["turn"], "turn": writer.turn}
    assert store.engine.get(store.index("articles"), ["b"])["b"]["arrived"] == 7
