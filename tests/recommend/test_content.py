import pytest

from corpus.article import Article
from indexer.writing.writer import write_articles
from tests.recommending import at, document, ids_of, put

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
    "boats": "Harbour ferry timetable",
    "chess": "A schoolgirl of nine won the county chess final after her rival's bus service failed",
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
def test_auto_with_no_events_lists_what_is_alike_and_nothing_else(posts, source, best):
    assert ids_of(posts.get(f"/api/articles/{source}/related?size=9")) == [best]


@pytest.mark.parametrize("source", ["harvest", "chess"])
def test_an_article_like_no_other_has_an_empty_list(posts, source):
    assert ids_of(posts.get(f"/api/articles/{source}/related")) == []
    assert "没有找到未读的相关文章" in posts.get("/parts/related", params={"id": source}).text


def test_years_of_bulletins_in_the_same_words_do_not_crowd_out_those_of_its_time(store, client):
    days = {"source": 0, "next": 1, "before": -2} | {f"later{n}": 400 + n for n in range(40)}
    put(store, [document(it, "云溪水质通报", published_at=at(days[it] * 24 * 60)) for it in days])
    assert ids_of(client.get("/api/articles/source/related?size=2")) == ["next", "before"]


def test_a_flood_of_copies_takes_one_place(store, client):
    flood = [document(f"copy{n}", "云溪停水抢修", story="flood") for n in range(300)]
    put(store, [*flood, document("source", "云溪停水抢修"), document("other", "云溪明日停水")])
    for strategy in ("mlt", "keywords", "auto"):
        ids = ids_of(client.get(f"/api/articles/source/related?strategy={strategy}&size=2"))
        assert sorted(each[:4] for each in ids) == ["copy", "othe"]
