"""Bookmarks keep the reader's search, and are listed in pages."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from accounts.users import add_user
from recommend.bookmarks import bookmark_page
from recommend.events import Event, choose_recording, record_events
from tests.recommending import document, event, ids_of, put

READER = "web-" + "0" * 32
PASSWORD = "tide and moon"
LATEST_FIRST = [f"a{n}" for n in reversed(range(230))]


@pytest.fixture(scope="module")
def client(new_store, client_of):
    put(store := new_store(), [document(each, f"城东停水 {each}") for each in LATEST_FIRST])
    marked = [each for key in reversed(LATEST_FIRST) for each in (key, key, f"deleted {key}")]
    events = [event(READER, key, n, "bookmark") for n, key in enumerate(marked)]
    record_events(store, events, wait=True)
    return client_of(store)


def test_the_api_pages_through_every_bookmark_once(client):
    pages = [client.get(f"/api/bookmarks?user_id={READER}&page={n}") for n in (1, 2, 3)]
    assert [*map(ids_of, pages)] == [LATEST_FIRST[:200], LATEST_FIRST[200:], []]
    assert (pages[0].json()["total"], pages[0].json()["pages"]) == (230, 2)


def test_the_page_leads_to_the_oldest_bookmark(client):
    client.cookies["tingchao_reader"] = READER
    listed, address = [], "/reading"
    while address:
        page = LexborHTMLParser(client.get(address).text)
        listed += [each.text().split()[1] for each in page.css("#bookmarks li a")]
        address = (link := page.css_first("#bookmarks [rel=next]")) and link.attributes["href"]
    assert listed == LATEST_FIRST
    assert "第 12 / 12 页，共 230 篇" in client.get("/reading?page=99").text


def test_bookmarking_keeps_the_highlights_and_stays_on_the_site(client):
    client.cookies["tingchao_reader"] = "web-" + "1" * 32
    page = LexborHTMLParser(client.get("/article?id=a1&q=停水").text)
    form = page.css_first("form[action^='/reading/bookmark']")
    action, back = form.attributes["action"], form.css_first("[name=back]").attributes["value"]
    after = client.post(action, data={"on": "true", "back": back}).text
    assert "取消收藏" in after
    assert LexborHTMLParser(after).css_first("h1 mark").text() == "停水"
    away = client.post(action, data={"on": "true", "back": "//a.example"}, follow_redirects=False)
    assert away.headers["location"] == "/"


def test_bookmarks_from_before_an_account_move_to_it(store, client_of):
    def listed(browser):
        page = LexborHTMLParser(browser.get("/reading").text)
        return [each.text().split()[1] for each in page.css("#bookmarks li a")]

    def sign_in(browser, name):
        browser.post("/signin", data={"name": name, "password": PASSWORD}).raise_for_status()

    put(store, [document(each, f"城东停水 {each}") for each in "abc"])
    first, second = client_of(store), client_of(store)
    second.cookies["tingchao_reader"] = READER
    first.get("/article?id=a")
    for browser, article in ((first, "b"), (first, "a"), (second, "c")):
        browser.post(f"/reading/bookmark?id={article}", data={"on": "true"})

    first.post("/users", data={"name": "岚", "role": "administrator", "password": PASSWORD})
    assert listed(first) == ["a", "b"]
    first.post("/reading/bookmark?id=a", data={"on": "false"})
    sign_in(first, "岚")
    assert listed(first) == ["b"]

    declining, willing = (add_user(store, name, "viewer", PASSWORD) for name in "汀洲")
    choose_recording(store, declining.caller.reader_id, on=False)
    record_events(store, [Event(user_id=READER, item_id="a", action="bookmark")], wait=True)
    sign_in(second, declining.name)
    sign_in(second, willing.name)
    assert listed(second) == ["c"]
    assert [each.article.id for each in bookmark_page(store, READER).articles] == ["a"]
