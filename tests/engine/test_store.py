import pytest

from engine.builds import free_bytes, reserve
from engine.errors import IncompatibleData
from engine.store import Store, current_meta
from es_mappings import definition_of
from indexer.writing.writer import write_articles
from tests.searching import story


def test_an_older_index_gains_its_missing_fields_in_place(store):
    older = {"_meta": {"format": 1}, "dynamic": "strict", "properties": {"id": {"type": "keyword"}}}
    name, aliases = f"{store.alias('monitors')}-000000", {store.alias("monitors"): {}}
    store.engine.request("PUT", f"/{name}", {"mappings": older, "aliases": aliases})

    store.engine.request("PUT", f"/{store.index('monitors')}/_doc/a", {"delivered": 1})

    live = store.find_live("monitors")
    assert (live.name, live.meta) == (name, current_meta("monitors"))


def test_an_older_index_gains_a_field_inside_another(store):
    older = definition_of("articles") | {"aliases": {store.alias("articles"): {}}}
    del older["mappings"]["properties"]["origin"]["properties"]["import"]
    store.engine.request("PUT", f"/{store.alias('articles')}-000000", older)

    store.live("articles")

    wanted = definition_of("articles")["mappings"]["properties"]["origin"]
    assert store.find_live("articles").mappings["properties"]["origin"] == wanted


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
