"""Explaining and correcting a tone, through the API and the pages."""

import pytest

from accounts.tokens import Access
from indexer.writing.writer import write_articles
from tests.searching import story


@pytest.fixture(scope="module")
def store(new_store):
    store = new_store()
    for seed in ("api", "a/page"):
        write_articles(store, story(seed, 2, title="云溪化工厂爆炸致三人死亡"))
    return store


def test_the_api_explains_corrects_and_takes_back(client):
    guessed = client.get("/api/tones/api-1").json()
    assert (guessed["tone"], guessed["tone_by"], guessed["articles"]) == ("negative", "model", 2)
    assert any("死亡" in phrase for phrase in guessed["phrases"])

    client.put("/api/tones/api-0", json={"tone": "neutral", "scope": "story"})
    by_story = guessed | {"tone": "neutral", "tone_by": "person", "scope": "story"}
    assert client.get("/api/tones/api-1").json() == by_story
    own = client.put("/api/tones/api-1", json={"tone": "positive"}).json()
    assert own == by_story | {"tone": "positive", "scope": "article"}
    assert client.get("/api/articles/api-0").json()["tone"] == "neutral"

    assert client.delete("/api/tones/api-1").json() == by_story
    assert client.delete("/api/tones/api-1?scope=story").json() == guessed
    assert client.put("/api/tones/api-0", json={"tone": "angry"}).status_code == 422
    assert client.put("/api/tones/nobody", json={"tone": "neutral"}).status_code == 404


def test_the_page_calls_a_guess_a_guess_and_corrects_it_without_a_script(client):
    assert "模型推测，仅供参考" in client.get("/article?id=a/page-0").text
    page = client.post("/tone?id=a/page-0&scope=story", data={"tone": "neutral"})
    assert (page.url.path, "已人工校正（整条报道）" in page.text) == ("/article", True)
    part = client.post("/parts/tone?id=a/page-1&scope=story", data={"tone": ""})
    assert "模型推测，仅供参考" in part.text


def test_a_reader_sees_the_reasons_and_cannot_correct(client_of, store):
    client = client_of(store, access=Access(api_token="w" * 20, read_token="r" * 20))
    client.headers["authorization"] = f"Bearer {'r' * 20}"
    panel = client.get("/parts/tone?id=api-0").text
    assert "死亡" in panel
    assert "<form" not in panel
    assert client.put("/api/tones/api-0", json={"tone": "neutral"}).status_code == 403
    assert client.post("/tone?id=api-0&scope=story", data={"tone": "neutral"}).status_code == 403
