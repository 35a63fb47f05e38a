"""Viewers learn a feed's host, and nothing else of its address."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC

import pytest
import xxhash

from accounts import user_tokens, users
from engine.gateway import put_action
from indexer.history.records import past_imports
from indexer.intake.sources.records import all_sources
from indexer.intake.subscriptions.plans import Changes, Subscription
from indexer.intake.subscriptions.polling import poll_subscriptions
from indexer.intake.subscriptions.saved import change_subscription, subscribe
from monitoring.monitors import create_monitor
from monitoring.plans import Plan
from monitoring.source_alerts import alert_of_sources
from outbound import Client
from outbound.channels.webhooks import Webhook
from search.service import Service
from tests.feeds import item, rss
from tests.sites import Site
from tests.stored import articles_in, documents_in
from workbench.permissions import PERMISSIONS

SECRET = "hush"
PATH = f"/feed/{SECRET}/rss?pwd={SECRET}&k={SECRET}&{SECRET}"


@pytest.fixture(scope="module")
def site():
    with Site() as site:
        yield site


def digest_of(site, path):
    return xxhash.xxh3_64_hexdigest(f"subscription http://@{site.place}{path}".encode())


@pytest.fixture(scope="module")
def store(new_store, site):
    """Feeds that work, quote their address or fail, and one as format 2 stored it."""
    store = new_store()
    site.pages[PATH] = rss(item(guid="1"))
    site.pages[f"/{SECRET}"] = rss(item(guid="2")).replace("云溪日报", f"来自{site.url}/{SECRET}")
    for url, name in (
        (f"http://{SECRET}:{SECRET}@{site.place}{PATH}", ""),
        (f"{site.url}/{SECRET}", ""),
        (f"{site.url}/gone/{SECRET}", ""),
        (f"{site.url}?sid={SECRET}", f"{site.url}?sid={SECRET}"),
    ):
        subscribe(store, site.allowed, Subscription(url=url, name=name))
    for _ in range(3):
        poll_subscriptions(store, all_sources(store), Client(site.allowed), UTC, pause=0)

    old = next(each for each in documents_in(store, "sources").values() if each["health"]["error"])
    path = f"/old/{SECRET}/{'x' * 300}"
    name = f"{site.place}{path}"[:200]
    old |= {"id": digest_of(site, path), "name": name, "subscription": {"url": site.url + path}}
    old["health"] |= {"error": f"{site.url}{path} failed.", "since": "2025-03-01T04:00:00Z"}
    poll = next(iter(documents_in(store, "imports").values()))
    poll |= {"id": "0a", "name": f"removed.example/{SECRET}/rss"}
    for kind, document in (("sources", old), ("imports", poll)):
        store.engine.bulk([put_action(store.index(kind), document["id"], document)])
        store.engine.refresh(store.index(kind))
    return store


@pytest.fixture(scope="module")
def clients(client_of, store):
    clients = {}
    for role in ("administrator", "analyst", "viewer"):
        users.add_user(store, role, role, "tide and moon")
        clients[role] = client_of(store)
        token = user_tokens.add_token(store, role, "walk")[1]
        clients[role].headers["authorization"] = f"Bearer {token}"
    return clients


@pytest.mark.slow
def test_no_route_shows_a_viewer_more_than_the_host(store, site, clients):
    viewer, articles = clients["viewer"], list(articles_in(store))
    values = {
        "source_id": [each["id"] for each in viewer.get("/api/sources").json()["sources"]],
        "import_id": [each.id for each in past_imports(store, 10)[0]],
        "article_id": articles,
        "monitor_id": [create_monitor(Service(store), Plan(name="供水", q="供水")).id],
    }
    assert [len(each) for each in values.values()] == [5, 3, 2, 1]
    digests = [
        digest_of(site, each.subscription.place.partition(site.place)[2])
        for each in all_sources(store)
    ]
    shown = {}
    for route, permission in PERMISSIONS.items():
        method, path = route.split()
        if method != "GET" or permission.role not in (None, "viewer"):
            continue
        named = next((name for name in values if f"{{{name}}}" in path), "")
        for value in values.get(named, ["0"]):
            asked = re.sub("{.*?}", value, path)
            answer = viewer.get(asked, params={"q": "供水"} if "search" in path else {})
            for article_id in articles if answer.status_code in (400, 422) else ():
                shown[asked, article_id] = viewer.get(
                    asked, params={"id": article_id, "size": 5}
                ).text
            shown[asked] = answer.text
            assert answer.status_code == 200 or named not in ("source_id", "import_id")

    assert [
        each for each, text in shown.items() if re.search("|".join([SECRET, *digests]), text)
    ] == []
    for each in ("/sources", "/imports", "/api/sources", "/api/imports"):
        assert site.place in shown[each]
    assert any(site.place in shown["/article", each] for each in articles)
    listed = viewer.get("/api/subscriptions").json()["subscriptions"]
    assert {each["subscription"]["url"] for each in listed} == {site.url}


def test_an_analyst_tells_feeds_apart_by_their_paths(site, clients):
    listed = clients["analyst"].get("/api/subscriptions").json()["subscriptions"]
    assert f"{site.url}/feed/{SECRET}/rss?pwd=***&k=***&***" in {
        each["subscription"]["url"] for each in listed
    }


def test_an_alert_names_the_host_alone(store, site, hook):
    alert_of_sources(Service(store), Webhook(hook.url, "json"))
    (sent,) = (str(body) for _, body in hook.received)
    assert site.place in sent
    assert SECRET not in sent


def test_an_address_is_subscribed_to_once_whatever_its_id(new_store, store, site):
    old = next(each for each in all_sources(store) if "/old/" in each.subscription.url)
    assert subscribe(store, site.allowed, old.subscription) == (old, True)

    empty = new_store()
    with ThreadPoolExecutor(4) as clicks:
        added = clicks.map(
            lambda _: subscribe(empty, site.allowed, old.subscription)[0].id, range(4)
        )
    assert set(added) == {each.id for each in all_sources(empty)} != {old.id}
    assert len(all_sources(empty)) == 1


def test_a_new_address_does_not_uncover_the_digest_of_the_old_one(store, site, clients):
    def seen_by_a_viewer():
        return {each["id"] for each in clients["viewer"].get("/api/sources").json()["sources"]}

    old = next(each for each in all_sources(store) if "/old/" in each.subscription.url)
    before = seen_by_a_viewer()
    change_subscription(store, site.allowed, old.id, Changes(url=f"{site.url}/old/2"))
    assert old.id not in seen_by_a_viewer() == before
