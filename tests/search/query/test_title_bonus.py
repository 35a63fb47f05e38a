"""Engines scale BM25 differently, and results come in the same order on all of them."""

import math
from datetime import timedelta

import pytest

from corpus.article import Article
from corpus.text.keywords import rarities_of
from indexer.writing.writer import write_articles
from search.service import Service
from tests.fault_proxy import FaultProxy, Response
from tests.searching import NOON, hits_of, prose

K1 = 1.2


def test_the_scale_is_the_one_that_this_engine_scores_with(store):
    write_articles(store, [Article(title="停水")])
    query = {"query": {"term": {"title_words": "停水"}}}
    score = store.engine.search(store.index("articles"), query)["hits"]["max_score"]
    rarity = math.log(1 + 0.5 / 1.5)
    assert score == pytest.approx(store.engine.bm25_scale * rarity / (1 + K1))


@pytest.mark.parametrize(
    "version",
    [
        {"number": "9.5.5", "lucene_version": "10.3.2"},
        {"number": "2.19.1", "lucene_version": "9.12.1", "distribution": "opensearch"},
    ],
)
def test_elasticsearch_and_opensearch_2_keep_the_factor(engine_url, store, version):
    with FaultProxy(engine_url) as proxy:
        proxy.intercept = lambda _: Response(200, {"version": version})
        assert proxy.store(store).engine.bm25_scale == 1 + K1


def test_the_order_is_the_same_with_the_factor_and_without(new_store, monkeypatch):
    plain, scaled = new_store(), new_store()
    if plain.engine.bm25_scale != 1:
        pytest.skip("Only OpenSearch 3 has both kinds of BM25.")
    articles = [
        # The segmenter finds no word 停水 in this title, so the bonus is all that it scores.
        Article(id="title", title="停水池", content=prose("title")),
        *(Article(id=f"body{n}", content="停水，" * n + prose(n)) for n in (1, 9)),
        *(Article(content=prose(f"other{n}")) for n in range(10)),
    ]
    for store in (plain, scaled):
        write_articles(store, articles)
    index = scaled.live("articles").name
    scaled.engine.request("POST", f"/{index}/_close")
    scaled.engine.request("PUT", f"/{index}/_settings", {"similarity.default.type": "LegacyBM25"})
    scaled.engine.request("POST", f"/{index}/_open")

    def order(store):
        return [hit.id for hit in hits_of(Service(store), q="停水", dedup="off")]

    expected = order(plain)
    assert order(scaled) != expected
    monkeypatch.setattr(type(scaled.engine), "bm25_scale", 1 + K1)
    assert order(scaled) == expected == ["title", "body9", "body1"]


def test_a_long_list_of_keywords_is_ranked_on_its_rare_words(store):
    common = [a + b for a in "一两这那每各几" for b in "个种次年天些位条家名"]
    common = [word for word in common if rarities_of([word])[0] < rarities_of(["水务"])[0]]
    keywords = [*common, *(f'"{word}，"' for word in common), "水务"]
    assert len(keywords) > 64
    write_articles(
        store,
        [
            Article(id="rare", content=f"水务。{prose(1)}", published_at=NOON),
            Article(id="common", content=f"一个。{prose(2)}", published_at=NOON + timedelta(1)),
        ],
    )
    assert [hit.id for hit in hits_of(Service(store), q="|".join(keywords))] == ["rare", "common"]
