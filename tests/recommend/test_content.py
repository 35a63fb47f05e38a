import pytest

from corpus.article import Article
from indexer.writer import write_articles
from tests.recommending import document, ids_of, put

POSTS = {
    "water": "城东今晚停水，管道正在抢修",
    "pipes": "老旧管道改造完成，居民告别停水",
    "metro": "地铁三号线下周开通",
    "fares": "地铁票价方案公开征求意见",
    "rain": "气象台发布暴雨预警",
    "school": "小学招生报名开始",
    "match": "青年足球联赛落幕",
    "harvest": "早稻迎来丰收",
    "ferry": "Harbour ferry service suspended",
    "boats": "New ferry timetable",
}


@pytest.fixture(scope="module")
def posts(new_store, client_of):
    store = new_store()
    write_articles(store, [Article(id=key, content=text) for key, text in POSTS.items()])
    return client_of(store)


def test_keywords_scores_a_candidate_by_its_own_weights_of_the_shared_words(store, client):
    keywords = {
        "A": {"时间": 0.1, "歌手": 0.5, "私人": 0.5},
        "B": {"时间": 0.4, "煮": 0.4, "雨": 0.1},
        "C": {"私人": 0.3},
    }
    put(store, [document(name, keywords=weights) for name, weights in keywords.items()])
    hits = client.get("/api/articles/A/related?strategy=keywords").json()["hits"]
    assert [(hit["id"], hit["score"], hit["reason"]) for hit in hits] == [
        ("B", 0.4, "Shares the keywords: 时间"),
        ("C", 0.3, "Shares the keywords: 私人"),
    ]


@pytest.mark.parametrize("strategy", ["mlt", "keywords"])
def test_short_posts_in_a_small_index_find_each_other(posts, strategy):
    assert ids_of(posts.get(f"/api/articles/water/related?strategy={strategy}")) == ["pipes"]


@pytest.mark.parametrize("strategy", ["mlt", "keywords"])
def test_pasted_text_is_folded_and_matched(posts, strategy):
    answer = posts.post("/api/related", json={"text": "地鐵票價會漲嗎", "strategy": strategy})
    assert ids_of(answer) == ["fares", "metro"]
    assert "地铁" in answer.json()["hits"][0]["reason"]


@pytest.mark.parametrize("strategy", ["mlt", "keywords"])
def test_text_without_words_finds_nothing(posts, strategy):
    assert ids_of(posts.post("/api/related", json={"text": "！😀", "strategy": strategy})) == []


def test_blank_text_is_refused(posts):
    assert posts.post("/api/related", json={"text": " \n"}).status_code == 400


@pytest.mark.parametrize(("source", "best"), [("water", "pipes"), ("ferry", "boats")])
def test_auto_with_no_events_starts_by_content_and_fills_the_list(posts, source, best):
    ids = ids_of(posts.get(f"/api/articles/{source}/related?size=9"))
    assert ids[0] == best
    assert sorted(ids) == sorted(POSTS.keys() - {source})


def test_a_flood_of_copies_takes_one_place(store, client):
    flood = [document(f"copy{n}", "云溪停水抢修", story="flood") for n in range(300)]
    put(store, [*flood, document("source", "云溪停水抢修"), document("other", "明日停水")])
    for strategy in ("mlt", "keywords", "auto"):
        ids = ids_of(client.get(f"/api/articles/source/related?strategy={strategy}&size=2"))
        assert sorted(each[:4] for each in ids) == ["copy", "othe"]
