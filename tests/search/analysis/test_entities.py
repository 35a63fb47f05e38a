"""A search's people, organisations and places, and an article's statements, through the API."""

import pytest

from corpus.article import Article
from indexer.writing.writer import write_articles
from search.analysis import entities
from search.query import topic_stories
from tests.searching import NOON, prose

BURST = "云溪市水务局局长周明远在杭州表示，供水将在今晚恢复。"
ARTICLES = [
    ("burst/1", "水管爆裂", BURST, "burst"),
    ("burst/2", "水管爆裂", BURST, "burst"),
    ("repair", "抢修结束", "周明遠昨天抵達杭州市，查看了水管。", "repair"),
    ("choir", "合唱团演出", "指挥陈晓岚说：“孩子们在南京排练了半年。”", "choir"),
]


@pytest.fixture(scope="module")
def client(new_store, client_of):
    store = new_store(shards=2)
    footer = "详情还在了解。" * 60 + "相关阅读：李建国在上海出席会议。"
    articles = [
        Article(id=id, title=title, content=f"{text}\n{footer}{prose(seed, 20)}", published_at=NOON)
        for id, title, text, seed in ARTICLES
    ]
    write_articles(store, articles)
    with client_of(store) as client:
        yield client


def entities_of(client, **parameters):
    response = client.get("/api/search/entities", params=parameters)
    assert response.status_code == 200, response.text
    return response.json()


def counts(listed):
    return [(set(each["forms"]), each["stories"], each["articles"]) for each in listed]


def test_names_are_counted_by_story_in_all_their_forms(client):
    found = entities_of(client)
    assert counts(found["people"]) == [({"周明远", "周明遠"}, 2, 3), ({"陈晓岚"}, 1, 1)]
    assert counts(found["organisations"]) == [({"云溪市水务局"}, 1, 2)]
    assert counts(found["places"]) == [({"杭州", "杭州市"}, 2, 3), ({"南京"}, 1, 1)]
    assert (found["covered"], found["stories"]) == (3, 3)


def test_they_follow_the_search_and_the_size(client):
    assert [each["name"] for each in entities_of(client, q="合唱团")["people"]] == ["陈晓岚"]
    assert [each["name"] for each in entities_of(client, size=1)["places"]] == ["杭州"]
    nothing = {"people": [], "organisations": [], "places": [], "covered": 0, "stories": 0}
    assert entities_of(client, q="没有这句话") == nothing
    assert client.get("/api/search/entities", params={"size": 0}).status_code == 422


def test_a_large_search_says_how_much_was_read(client, monkeypatch):
    for module in (entities, topic_stories):
        monkeypatch.setattr(module, "MAX_STORIES", 1)
    found = entities_of(client)
    assert (found["covered"], found["stories"]) == (1, 3)
    assert counts(found["people"]) == [({"周明远"}, 1, 2)]


def test_an_articles_statements_are_quoted(client):
    said = {"speaker": "周明远", "text": "供水将在今晚恢复。"}
    assert client.get("/api/articles/burst/1/statements").json() == {"statements": [said]}
    assert client.get("/api/articles/repair/statements").json() == {"statements": []}
    assert client.get("/api/articles/missing/statements").status_code == 404
