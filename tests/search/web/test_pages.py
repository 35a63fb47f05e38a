"""The pages over HTTP. What needs a script is in test_browser.py."""

import re
from pathlib import Path
from string import Formatter

import pytest
from httpx import URL
from selectolax.lexbor import LexborHTMLParser

from corpus.article import Article
from indexer.writer import write_articles
from recommend.settings import RecommendSettings
from search.web.pages import language
from search.web.pages.addresses import local, web_link
from search.web.pages.language import MESSAGES
from tests.searching import prose, story

HOSTILE = Article(
    id="../a?b#c&d=%2F",
    title='云溪<script>alert(1)</script>"><img src=x>',
    content=f"<iframe src=x></iframe>{prose('hostile')}",
    source="<b>坏</b>",
    url="javascript:alert(1)",
    extra={"<u>列</u>": "<i>值</i>"},
)


@pytest.fixture(scope="module")
def site(new_store, client_of):
    store = new_store()
    others = [article for seed in range(4) for article in story(seed, source="临浦晚报")]
    write_articles(store, [*story("water", 3, "云溪停水", source="云溪日报"), *others, HOSTILE])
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


@pytest.mark.parametrize("lang", language.LANGUAGES)
def test_every_link_and_part_leads_to_a_page_in_which_text_stays_text(site, lang):
    site.post("/monitors/new", data={"name": HOSTILE.title, "regions": "云溪"})
    site.get(f"/?lang={lang}")
    pending, seen = ["/", "/search?q=云溪&size=5", "/search?q=script"], set()
    while pending:
        address = pending.pop()
        response = site.get(address)
        assert response.status_code == 200, address
        assert "default-src 'none'" in response.headers["content-security-policy"]
        if "text/html" not in response.headers["content-type"]:
            continue
        html = LexborHTMLParser(response.text)
        assert not html.css("iframe, img, b, i, u, script:not([src]), [style]"), address
        for node in html.css("a[href], [data-load]"):
            target = node.attributes.get("data-load") or node.attributes["href"]
            assert target.startswith(("/", "#")), address
            url = URL(target)
            place = (url.path, url.params.get("id"), "monitor" in url.params)
            if target.startswith("/") and "lang" not in url.params and place not in seen:
                seen.add(place)
                pending.append(target)
    site.cookies.clear()
    visited = {path for path, *_ in seen}
    assert visited >= {"/article", "/story", "/docs", "/parts/differences", "/parts/related"}


def test_next_and_previous_walk_the_stories(site):
    first = page(site, "/search?q=云溪&size=4&sort=oldest")
    second = page(site, link(first, "[rel=next]"))
    assert [len(each.css(".hit")) for each in (first, second)] == [4, 2]
    assert not second.css("[rel=next]")
    assert texts(page(site, link(second, "[rel=prev]")), ".hit") == texts(first, ".hit")
    assert "8 篇，去重后 6 条" in site.get("/parts/total?q=云溪").text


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


def test_both_languages_have_every_phrase_with_the_same_blanks():
    def blanks(wording):
        return {name for _, name, _, _ in Formatter().parse(wording) if name}

    assert [key for key, each in MESSAGES.items() if blanks(each["zh"]) != blanks(each["en"])] == []
    templates = Path(language.__file__).with_name("templates").rglob("*.html")
    source = "".join(each.read_text(encoding="utf-8") for each in templates)
    assert set(re.findall(r"""\bt\(["'](\w+\.\w+)["'][,)]""", source)) <= MESSAGES.keys()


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
