"""Three real nodes, three shards and one replica. Run by `make test-cluster`."""

import secrets
import socket
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import pytest
from fastapi.testclient import TestClient

from engine.backoff import backoff
from engine.connection import Endpoint
from engine.errors import EngineUnavailable
from engine.gateway import Engine
from engine.node import guard
from engine.store import Store
from indexer.writing import batches
from indexer.writing.importer import import_articles
from indexer.writing.writer import write_articles
from search.service import Service
from tests.nodes import temporary_node
from tests.searching import story
from tests.stored import stories_in
from workbench.app import create_app

pytestmark = pytest.mark.cluster

NAMES = ("east", "south", "west")
COPIES = {f"s{number}": 1 + number % 4 for number in range(120)}


@pytest.fixture(scope="module")
def nodes():
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in NAMES]
        ports = [each.getsockname()[1] for each in sockets]
    shared = {
        "discovery.type": None,
        "transport.type": None,  # A lone node's is closed.
        "discovery.seed_hosts": [f"127.0.0.1:{port}" for port in ports],
        "cluster.initial_cluster_manager_nodes": NAMES,
    }
    secret = secrets.token_hex().encode()  # A client sends the first URL's to every node.
    with ExitStack() as stack:
        nodes = {}
        for name, port in zip(NAMES, ports, strict=True):
            settings = shared | {"node.name": name, "transport.port": port}
            nodes[name] = stack.enter_context(temporary_node(heap="384m", settings=settings))
            nodes[name].folder.mkdir()
            with guard.create_private(nodes[name].folder / "secret") as file:
                file.write(secret)
        with ThreadPoolExecutor() as pool:  # None is ready until two have met.
            list(pool.map(lambda node: node.start(), nodes.values()))
        yield nodes


@pytest.fixture(scope="module")
def store(nodes):
    with closing(Engine(Endpoint(tuple(node.url() for node in nodes.values())))) as engine:
        store = Store(engine, "cluster", shards=3, replicas=1)
        stories = [story(name, n, minutes=at // 2) for at, (name, n) in enumerate(COPIES.items())]
        write_articles(store, [article for copies in stories for article in copies])
        wait_for(engine, nodes=3, status="green")
        yield store


@pytest.fixture(scope="module")
def client(store):
    with TestClient(create_app(Service(store)), "http://localhost") as client:
        yield client


def wait_for(engine, nodes, status):
    wanted = {"wait_for_nodes": nodes, "wait_for_status": status, "timeout": "120s"}
    for _ in backoff(120):
        with suppress(EngineUnavailable):  # While a new manager is elected.
            engine.request("GET", "/_cluster/health", params=wanted, timeout=130)
            return
    pytest.fail("The cluster has no manager.")


def patiently(send):
    """As a caller should: 503 means try again."""
    for _ in backoff(90, longest=1):
        if (response := send()).status_code != 503:
            break
    return response


def page_after(client, page, **params):
    params = {"q": "云溪", "size": 7, "cursor": page["next_cursor"] if page else ""} | params
    return patiently(lambda: client.get("/api/search", params=params))


def walk_on(client, page=None, **params):
    pages = [page or page_after(client, None, **params).raise_for_status().json()]
    while pages[-1]["has_next"]:
        pages.append(page_after(client, pages[-1], **params).raise_for_status().json())
    return pages


def assert_each_story_once(pages):
    shown = [(hit["id"].split("-")[0], hit["copies"]) for page in pages for hit in page["hits"]]
    assert sorted(shown) == sorted(COPIES.items())
    assert {len(page["hits"]) for page in pages[:-1]} == {7}


def test_replicas_can_recover_the_fields_that_are_not_stored(store):
    assert "recovery_source_enabled" not in store.live("articles").mappings["_source"]


def assert_counts_are_right(client):
    count = patiently(lambda: client.get("/api/search/count", params={"q": "云溪"})).json()
    assert count == {"articles": sum(COPIES.values()), "results": len(COPIES), "exact": True}


def victim_among(nodes, engine):
    """A node that the open walk depends on; the cluster's manager if that is one of them."""
    stats = engine.request("GET", "/_nodes/stats/indices/search")["nodes"]
    manager = engine.request("GET", "/_cluster/state/master_node")["master_node"]
    needed = [key for key in stats if stats[key]["indices"]["search"]["open_contexts"]]
    return nodes[stats[manager if manager in needed else needed[0]]["name"]]


@pytest.mark.parametrize("sort", ["relevance", "newest", "oldest"])
def test_pages_and_counts_are_right(client, sort):
    assert_each_story_once(walk_on(client, sort=sort))
    assert_counts_are_right(client)


def test_a_node_dies_during_an_import_and_a_walk(nodes, store, client, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ARTICLES", 100)
    first = page_after(client, None, sort="newest").json()
    victim = victim_among(nodes, store.engine).process()
    imported = [copy for number in range(500) for copy in story(f"i{number}", 3, words="临浦")]
    progress, acknowledged, under_way = [], [], threading.Event()

    def on_progress(summary):
        progress.append(summary.imported)
        if summary.imported >= 300:
            under_way.set()

    def post_one():
        (article,) = story(f"p{len(acknowledged)}", words="南屿")
        body = [article.model_dump(mode="json")]
        patiently(lambda: client.post("/api/articles", json=body)).raise_for_status()
        acknowledged.append(article.id)

    with ThreadPoolExecutor() as pool:
        importing = pool.submit(import_articles, store, imported, on_progress, workers=1)
        assert under_way.wait(300)
        post_one()
        victim.kill()
        assert progress[-1] < len(imported)

        assert page_after(client, first, sort="newest").status_code == 410
        pages = walk_on(client, first, sort="newest", resume=True)
        post_one()
        summary = importing.result(600)

    assert pages[1]["resumed"]
    assert_each_story_once(pages)
    assert_each_story_once(walk_on(client))
    assert_counts_are_right(client)

    assert summary.imported == len(imported)
    stories = stories_in(store)
    assert all(len({article_id.split("-")[0] for article_id in ids}) == 1 for ids in stories)
    assert Counter((ids[0].split("-")[0], len(ids)) for ids in stories) == Counter(
        [*COPIES.items(), *((f"i{n}", 3) for n in range(500)), ("p0", 1), ("p1", 1)]
    )


def test_a_node_leaves_and_nothing_is_written_afterwards(nodes, store):
    urls = tuple(node.start() for node in nodes.values())  # One that was killed has a new port.
    with closing(Engine(Endpoint(urls))) as engine:
        wait_for(engine, nodes=3, status="green")
        engine.request("DELETE", "/_search/point_in_time/_all")  # Only the next one counts.
        client = TestClient(create_app(Service(Store(engine, store.prefix))), "http://localhost")
        first = page_after(client, None).raise_for_status().json()
        victim_among(nodes, engine).process().kill()
        wait_for(engine, nodes=2, status="yellow")

        assert page_after(client, first).status_code == 410
        assert client.get("/api/search", params={"q": "云溪"}).status_code == 200
        assert_each_story_once(walk_on(client))
