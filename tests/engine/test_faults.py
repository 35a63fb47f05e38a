"""What searchers see when the engine fails, and what the engine sees of our credentials."""

import time

import pytest

from engine.errors import EngineError
from indexer.writer import write_articles
from tests.fault_proxy import FaultProxy, Response
from tests.searching import story


@pytest.fixture(scope="module")
def store(new_store):
    store = new_store()
    write_articles(store, story("a", 2))
    return store


@pytest.fixture
def proxy(engine_url):
    with FaultProxy(engine_url) as proxy:
        yield proxy


def test_with_the_engine_down_the_api_says_503_and_then_recovers(proxy, store, client_of):
    client = client_of(proxy.store(store))

    def statuses():
        paths = ("/healthz", "/api/search", "/api/search/count", "/api/articles/a-0")
        written = client.post("/api/articles", json=[{"id": "b", "title": "地铁开通"}])
        return {written.status_code, *(client.get(path).status_code for path in paths)}

    proxy.switch_off()
    assert statuses() == {503}
    assert client.get("/api/search?q=(").status_code == 400
    proxy.switch_on()
    assert statuses() == {200}


@pytest.mark.parametrize(
    "damage", [{"timed_out": True}, {"_shards": {"total": 3, "successful": 2, "failed": 1}}]
)
@pytest.mark.parametrize("path", ["", "/count", "/overview", "/export"])
def test_a_partial_answer_is_never_passed_on(proxy, store, client_of, damage, path):
    def damaged(request):
        if request.path == "/_search":
            return Response(200, proxy.forward(request).json() | damage)
        return None

    proxy.intercept = damaged
    answer = client_of(proxy.store(store)).get(f"/api/search{path}?q=云溪")
    assert answer.status_code == 503
    assert "only in part" in answer.json()["detail"]


def test_an_engine_that_hangs_gives_503(proxy, store, client_of):
    proxy.intercept = lambda request: time.sleep(1) if request.path == "/_search" else None
    answer = client_of(proxy.store(store, timeout=0.3)).get("/api/search")
    assert answer.status_code == 503
    assert "did not answer in time" in answer.json()["detail"]


@pytest.mark.parametrize(
    ("credentials", "header"),
    [({"password": "hush"}, "Basic ZWxhc3RpYzpodXNo"), ({"api_key": "hush"}, "ApiKey hush")],
)
def test_credentials_are_sent_and_never_repeated(proxy, store, credentials, header):
    proxy.intercept = lambda _: Response(401, {"error": {"type": "security", "reason": "hush"}})
    with pytest.raises(EngineError, match="refused our credentials") as raised:
        proxy.store(store, **credentials).live("articles")
    assert "hush" not in str(raised.value)
    (request,) = proxy.requests
    assert request.headers["authorization"] == header
    assert request.headers["accept"] == "application/json"


@pytest.mark.parametrize("form", ["http://user:hush@{}", "user:hush@{}", "https://user:hush@{}"])
def test_a_password_in_the_url_stays_out_of_errors(tingchao, proxy, form):
    proxy.intercept = lambda _: Response(503, {"error": "starting"})
    failure = tingchao("search", es_url=form.format(proxy.url.removeprefix("http://"))).exception
    assert isinstance(failure, EngineError)
    assert "hush" not in str(failure)


def test_elasticsearch_gets_its_own_point_in_time_requests(proxy, store):
    answers = {"/": {"version": {"number": "9.1.0"}}, "/_pit": {"succeeded": True}}
    proxy.intercept = lambda request: Response(200, answers.get(request.path, {"id": "opened"}))
    engine = proxy.store(store).engine
    engine.close_snapshot(engine.open_snapshot("articles"))
    _, opening, closing = proxy.requests
    assert (opening.method, opening.target) == ("POST", "/articles/_pit?keep_alive=30m")
    assert (closing.method, closing.path, closing.json()) == ("DELETE", "/_pit", {"id": "opened"})
