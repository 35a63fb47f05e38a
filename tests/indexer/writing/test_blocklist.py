import pytest

from corpus.article import Article
from engine.errors import IncompatibleData
from engine.store import Store
from indexer.writing.blocklist import Block, Blocklist, block


@pytest.mark.parametrize("among", [None, [Article(title="抽奖", author="每日抽奖")]])
def test_a_list_whose_alias_was_lost_does_not_let_everything_in(store, monkeypatch, among):
    monkeypatch.setattr("engine.store._PATIENCE_WITH_ALIAS", 0)
    block(store, "author", "每日抽奖", "岚")
    store.engine.request("DELETE", f"/{store.live(Block.KIND).name}/_alias/*")
    with pytest.raises(IncompatibleData, match="alias"):
        Blocklist.of(Store(store.engine, store.prefix), among)
