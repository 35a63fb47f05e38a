"""Keeping subscriptions, on the page, in the API and by command."""

from datetime import UTC

import pytest
from selectolax.lexbor import LexborHTMLParser

from indexer.intake.sources.records import find_source
from indexer.intake.subscriptions.polling import due_subscriptions, poll_subscriptions
from indexer.writing.blocklist import block
from outbound import Client
from tests.feeds import item, rss


@pytest.fixture(scope="module")
def store(new_store):
    return new_store()


@pytest.fixture
def client(client_of, store, site):
    client = client_of(store, outbound=Client(site.allowed))
    yield client
    for each in client.get("/api/sources").json()["sources"]:
        client.delete(f"/api/sources/{each['id']}")


@pytest.fixture
def add(client, site):
    return lambda path: client.post("/api/subscriptions", json={"url": site.url + path}).json()


@pytest.fixture
def poll(store, site):
    return lambda: poll_subscriptions(
        store, due_subscriptions(store), Client(site.allowed), UTC, pause=0
    )


def text_of(answer, selector):
    return LexborHTMLParser(answer.text).css_first(selector).text()


@pytest.mark.parametrize("way", ["page", "api", "command"])
def test_a_failing_subscription_takes_a_new_address(client, site, tingchao, add, poll, way):
    site.pages["/old"] = rss(item(f"停水{way}", guid=f"{site.url}/1"))
    site.pages["/new?key=hush"] = site.pages["/old"]
    id_, url = add("/old")["id"], f"{site.url}/new?key=hush"
    poll()
    site.pages["/old"] = "<html>搬家了</html>"
    client.post(f"/api/subscriptions/{id_}/fetch")
    assert poll()[0].failure

    if way == "page":
        client.post(f"/sources/{id_}/edit", data={"url": url})
    elif way == "api":
        client.patch(f"/api/subscriptions/{id_}", json={"url": url})
    else:
        tingchao("subscriptions", "move", id_, url, private_addresses=site.place)

    moved = client.get(f"/api/sources/{id_}").json()
    assert (moved["failures"], moved["error"], moved["collected"]) == (0, None, 1)
    assert [str(each.haul) for each in poll()] == ["0 new, 0 updated, 1 unchanged, 0 rejected."]
    assert "hush" not in client.get("/sources").text + client.get("/api/audit").text


def test_an_address_that_is_left_empty_or_sent_back_as_shown_keeps_its_key(client, store, add):
    added = add("/feed?key=hush")
    client.post(f"/sources/{added['id']}/edit", data={"url": ""}).raise_for_status()
    client.patch(f"/api/subscriptions/{added['id']}", json=added["subscription"]).raise_for_status()
    assert find_source(store, added["id"]).subscription.url.endswith("/feed?key=hush")


@pytest.mark.parametrize(
    ("url", "said"),
    [("{}/taken", "已经订阅"), ("{}/other?key=***", "完整"), ("ftp://{}", "http://")],
)
def test_a_refused_address_comes_back_in_its_row(client, store, site, add, url, said):
    id_, url = add("/feed?key=hush")["id"], url.format(site.url)
    add("/taken")
    before = find_source(store, id_)
    answer = client.post(f"/sources/{id_}/edit", data={"url": url, "category": "本地"})
    assert (answer.status_code, find_source(store, id_)) == (400, before)
    form = LexborHTMLParser(answer.text).css_first(f"#source-{id_} details[open] form")
    assert said in form.css_first("[role=alert]").text()
    typed = [form.css_first(f"[name={name}]").attributes["value"] for name in ("url", "category")]
    assert typed == [url, "本地"]


def test_subscribing_twice_says_so(client, site, tingchao, add):
    first, second = add("/feed"), add("/feed")
    assert (first["known"], second["known"], second["id"]) == (False, True, first["id"])
    page = client.post("/sources/new", data={"url": f"{site.url}/feed"})
    assert "已经订阅" in text_of(page, f"#source-{first['id']} [role=status]")
    said = tingchao("subscriptions", "add", f"{site.url}/feed", private_addresses=site.place)
    assert (said.stdout.strip(), "already" in said.stderr) == (first["id"], True)


def test_a_row_counts_each_blocked_item_once(client, store, site, add, poll):
    block(store, "author", "福利君", "岚")
    site.pages["/feed"] = rss(*(item(f"抽奖{n}", guid=n, author="福利君") for n in "12"))
    id_ = add("/feed")["id"]
    for _ in range(2):
        client.post(f"/api/subscriptions/{id_}/fetch")
        poll()
    assert client.get(f"/api/sources/{id_}").json()["blocked"] == 2
    assert "2 条" in text_of(client.get("/sources"), ".sources a[href='/blocklist']")
