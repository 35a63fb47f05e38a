"""Monitors' forms, page numbers and exports, over HTTP."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from selectolax.lexbor import LexborHTMLParser

from engine.errors import EngineUnavailable
from indexer.writing.writer import write_articles
from search.export import results
from tests.searching import story

BROWSER = {"accept": "text/html,application/xhtml+xml,*/*;q=0.8"}


@pytest.fixture(scope="module")
def store(new_store):
    store = new_store()
    write_articles(store, story("old", 1, "停水", source="云溪日报"))
    return store


def test_a_form_that_arrives_several_times_at_once_makes_one_monitor(client):
    form = {"name": "连点", "subjects": "停水", "source": "云溪日报\r\n临浦晚报"}
    with ThreadPoolExecutor(3) as pool:
        pages = list(pool.map(lambda _: client.post("/monitors/new", data=form), range(3)))
    plans = [each["plan"] for each in client.get("/api/monitors").json()["monitors"]]
    assert [each["source"] for each in plans if each["name"] == "连点"] == [
        ["临浦晚报", "云溪日报"]
    ]
    assert len({page.url for page in pages}) == 1


def test_narrowing_the_new_stories_brings_no_old_one_back(client, store):
    monitor = client.post("/api/monitors", json={"name": "供水", "q": "停水"}).json()["id"]
    fresh = story("old", 2, "停水", source="临浦晚报")[1:] + story(
        "new", 1, "停水", source="临浦晚报"
    )
    write_articles(store, fresh)
    narrowed = client.get(f"/monitors/{monitor}").url.copy_add_param("source", "临浦晚报")
    hits = LexborHTMLParser(client.get(narrowed).text).css(".hit h2 a")
    assert ["id=new-0" in hit.attributes["href"] for hit in hits] == [True]


@pytest.mark.parametrize("extension", ["xlsx", "csv", "jsonl"])
def test_an_export_that_fails_half_way_gives_a_page_and_no_file(client, monkeypatch, extension):
    def failing(*_):
        yield from ()
        raise EngineUnavailable("The engine is gone.")

    monkeypatch.setattr(results, "_records", failing)
    response = client.get(f"/search/export/zh/{extension}?q=停水")
    assert (response.status_code, response.headers.get("content-disposition")) == (503, None)
    assert "导出没有完成" in response.text
    assert client.get(f"/api/search/export?format={extension}").json()["status"] == 503


def test_a_browser_that_follows_a_link_to_the_api_gets_its_error_as_a_page(client):
    address = "/api/search/export?q=("
    assert LexborHTMLParser(client.get(address, headers=BROWSER).text).css(".trouble")
    assert client.get(address, headers={"accept": "text/html, */*"}).json()["status"] == 400
