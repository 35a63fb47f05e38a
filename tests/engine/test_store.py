import pytest

from engine.disk import free_bytes, reserve
from engine.errors import IncompatibleData
from engine.store import Store, current_meta
from indexer.writer import write_articles
from tests.searching import story


def test_an_older_index_gains_its_missing_fields_in_place(store):
    older = {"_meta": {"format": 1}, "dynamic": "strict", "properties": {"id": {"type": "keyword"}}}
    name, aliases = f"{store.alias('monitors')}-000000", {store.alias("monitors"): {}}
    store.engine.request("PUT", f"/{name}", {"mappings": older, "aliases": aliases})

    store.engine.request("PUT", f"/{store.index('monitors')}/_doc/a", {"delivered": 1})

    live = store.find_live("monitors")
    assert (live.name, live.meta) == (name, current_meta("monitors"))


@pytest.mark.parametrize("rebuilt", [False, True])
def test_a_missing_alias_is_named_and_no_empty_index_takes_its_place(store, rebuilt):
    write_articles(store, story("a"))
    if rebuilt:
        first = store.live("articles").name
        store.publish("articles", store.create_version("articles"))
        store.drop(first)
    name = store.live("articles").name
    store.engine.request("DELETE", f"/{name}/_alias/{store.alias('articles')}")

    with pytest.raises(IncompatibleData, match=f"alias .* is missing.*{name}"):
        Store(store.engine, store.prefix).live("articles")
    assert store.versions("articles") == [name]


@pytest.mark.parametrize(
    ("watermark", "headroom", "kept"),
    [("95%", "", 500), ("0.9", "-1", 1000), ("2kb", "", 2048), ("95%", "100b", 100)],
)
def test_the_room_that_must_stay_free(watermark, headroom, kept):
    assert reserve(10_000, watermark, headroom) == kept


def test_free_room_is_less_than_the_disks_have(engine):
    nodes = engine.request("GET", "/_nodes/stats/fs")["nodes"].values()
    assert 0 < free_bytes(engine) < sum(node["fs"]["total"]["total_in_bytes"] for node in nodes)
