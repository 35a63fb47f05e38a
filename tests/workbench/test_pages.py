"""The pages over HTTP. What needs a script is in `browser/`, as is the crawl of every page."""

import pytest
from fastapi.testclient import TestClient
from httpx import URL
from selectolax.lexbor import LexborHTMLParser

from indexer.writing.writer import write_articles
from recommend.settings import RecommendSettings
from tests.searching import story
from workbench.pages.shared.addresses import local, web_link


@pytest.fixture(scope="module")
def site(new_store, client_of):
    store = new_store()
    others = [article for seed in range(4) for article in story(seed, source="临浦晚报")]
    write_articles(store, [*story("water", 3, "云溪停水", source="云溪日报"), *others])
    with client_of(store) as client:
        yield client


def page(client, address, status=200):
    response = client.get(address)
    assert response.status_code == status, response.text
    return LexborHTMLParser(response.text)


def texts(html, selector):
    return [node.text().strip() for node in html.css(selector)]


def link(html, selector):
    return html.css_first(selector).attributes["href"]


def test_next_and_previous_walk_the_stories(site):
    first = page(site, "/search?q=云溪&size=4&sort=oldest")
    second = page(site, link(first, "[rel=next]"))
    assert [len(each.css(".hit")) for each in (first, second)] == [4, 1]
    assert not second.css("[rel=next]")
    assert texts(page(site, link(second, "[rel=prev]")), ".hit") == texts(first, ".hit")
    assert "7 篇，去重后 5 条" in site.get("/parts/total?q=云溪").text


def test_a_syntax_error_marks_its_place_and_keeps_the_query(site):
    html = page(site, "/search?q=云溪 | | 停水", 400)
    assert texts(html, ".fault mark") == ["|"]
    assert html.css_first("input[name=q]").attributes["value"] == "云溪 | | 停水"


def test_a_missing_article_is_a_page_too(site):
    assert texts(page(site, "/article?id=gone", 404), ".trouble h2") == ["找不到这项内容"]


def test_an_empty_index_points_to_the_import_page(client):
    assert link(page(client, "/search?q=云溪"), ".empty a") == "/import"


def test_a_reader_keeps_bookmarks_and_can_have_them_forgotten(client, store):
    write_articles(store, story("a", title="城东停水"))
    client.get("/article?id=a-0")
    client.post("/reading/bookmark?id=a-0", data={"on": "true"})
    reader = client.cookies["tingchao_reader"]
    assert texts(page(client, "/reading"), "#bookmarks a") == ["城东停水"]
    assert client.get("/api/bookmarks", params={"user_id": reader}).json()["hits"][0]["id"] == "a-0"

    client.post("/reading/bookmark?id=a-0", data={"on": "false"})
    assert not page(client, "/reading").css("#bookmarks a")

    client.post("/reading/bookmark?id=a-0", data={"on": "true"})
    client.post("/reading/recording", data={"on": "false"})
    client.post("/reading/bookmark?id=a-0", data={"on": "true"})
    assert store.engine.count(store.index("events")) == 0


def test_with_tracking_off_no_cookie_is_set_and_nothing_is_recorded(client_of, store):
    write_articles(store, story("a"))
    with client_of(store, recommend=RecommendSettings(track_readers=False)) as client:
        client.get("/article?id=a-0")
        assert not client.cookies
        client.cookies["tingchao_reader"] = "web-" + "0" * 32
        client.post("/reading/bookmark?id=a-0", data={"on": "true"})
    assert store.engine.count(store.index("events")) == 0


def test_a_faulty_monitor_comes_back_with_what_was_typed(client):
    response = client.post("/monitors/new", data={"name": "供水", "q": "(停水", "regions": "云溪"})
    assert response.status_code == 400
    assert texts(LexborHTMLParser(response.text), "[name=regions], [name=q]") == ["云溪", "(停水"]


@pytest.mark.parametrize("target", ["//x.example", "/\\x.example", "/\t/x.example", "https://x"])
def test_signing_in_never_leads_off_the_site(target):
    assert local(target) == "/"


@pytest.mark.parametrize("url", ["javascript:x", " javascript:x", "data:text/html,x", "//x", "x"])
def test_only_web_addresses_become_links(url):
    assert web_link(url) is None
    assert web_link(f"HTTPS://news.example/?{url}")


@pytest.mark.parametrize(
    ("posted", "fields", "form_page"),
    [
        ("/synonyms", {"words": "云溪"}, "/synonyms"),
        ("/sources/new", {"url": "no address"}, "/sources"),
        ("/monitors/new", {"name": "供水", "q": "(云溪"}, "/monitors/new"),
    ],
)
def test_the_other_language_of_a_refused_form_is_the_same_page(site, posted, fields, form_page):
    refused = LexborHTMLParser(site.post(posted, data=fields).text)
    assert refused.css("[role=alert]")
    assert URL(link(refused, ".account > a")).path == form_page


@pytest.mark.parametrize("failing", ["workbench.guard.admit", "monitoring.monitors.list_monitors"])
def test_an_unexpected_error_gets_a_page_and_goes_on_to_the_server(site, monkeypatch, failing):
    def fail(*_):
        raise KeyError("/srv/secret")

    monkeypatch.setattr(failing, fail)
    browser = TestClient(site.app, base_url="http://localhost", raise_server_exceptions=False)
    shown, told = browser.get("/"), browser.get("/api/monitors")
    assert texts(LexborHTMLParser(shown.text), ".trouble h2") == ["听潮出错了"]
    assert told.json().keys() == {"status", "detail"}
    for answer in (shown, told):
        assert (answer.status_code, answer.headers["x-content-type-options"]) == (500, "nosniff")
        assert "default-src 'none'" in answer.headers["content-security-policy"]
        assert "secret" not in answer.text
    with pytest.raises(KeyError):
        site.get("/")
