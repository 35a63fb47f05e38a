"""What searchers see when the engine fails, and what the engine sees of our credentials."""

import time

import pytest

from accounts.user_tokens import add_token
from accounts.users import add_user
from corpus.article import MAX_CONTENT_CHARS
from engine.errors import EngineError, EngineUnavailable, SnapshotLost
from engine.gateway import put_action
from indexer.writing.writer import write_articles
from tests.fault_proxy import FaultProxy, Response
from tests.searching import prose, story

pytestmark = pytest.mark.slow

AMAZON_LIMIT = 10 * 2**20
CREATE_BLOCK = "blocked by: [FORBIDDEN/10/cluster create-index blocked (api)];"
NO_MONITOR = (
    f"action [cluster:monitor/main] is unauthorized for user [tingchao] with roles {['team'] * 40},"
    " this action is granted by the cluster privileges [monitor,manage,all]"
)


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
    # Until it has seen whether there are users, the service lets nobody in.
    assert client.get("/api/search?q=(").status_code == 503
    proxy.switch_on()
    assert statuses() == {200}
    proxy.switch_off()
    assert statuses() == {503}
    assert client.get("/api/search?q=(").status_code == 400


def test_an_engine_that_is_down_opens_no_door_and_signs_nobody_out(proxy, new_store, client_of):
    guarded = new_store()
    add_user(guarded, "岚", "administrator", "tide and moon")
    token = {"authorization": f"Bearer {add_token(guarded, '岚', 'script')[1]}"}
    client = client_of(proxy.store(guarded))

    def statuses():
        return [client.get("/openapi.json", headers=each).status_code for each in ({}, token)]

    proxy.switch_off()
    assert statuses() == [503, 503]
    proxy.switch_on()
    assert statuses() == [401, 200]
    proxy.switch_off()
    assert statuses() == [401, 503]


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


@pytest.mark.parametrize("left_over", ["es_password", "es_api_key"])
def test_the_urls_own_password_comes_first(tingchao, proxy, left_over):
    url = proxy.url.replace("//", "//elastic:hush@")
    assert tingchao("search", es_url=url, **{left_over: "stale"}).exit_code == 0
    assert {each.headers["authorization"] for each in proxy.requests} == {"Basic ZWxhc3RpYzpodXNo"}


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


def test_opensearch_that_calls_itself_7_10_2_gets_its_own_requests(proxy, store, engine):
    if not engine.version.startswith("OpenSearch"):
        pytest.skip("The engine behind the proxy must be OpenSearch.")

    def compatibility_mode(request):
        if request.path != "/":
            return None
        root = proxy.forward(request).json()
        del root["version"]["distribution"]
        root["version"]["number"] = "7.10.2"
        return Response(200, root)

    proxy.intercept = compatibility_mode
    disguised = proxy.store(store).engine
    opened = disguised.open_snapshot(store.index("articles"))
    assert disguised.search_snapshot(opened, {})["hits"]["hits"]
    disguised.close_snapshot(opened)
    assert disguised.version == "OpenSearch in compatibility mode (7.10.2)"
    assert disguised.bm25_scale == engine.bm25_scale


def limit_requests(proxy, limit):
    refusal = Response(413, {"Message": f"Request size exceeded {limit} bytes"})
    proxy.intercept = lambda request: refusal if len(request.body) > limit else None


@pytest.mark.parametrize(("limit", "refusals"), [(AMAZON_LIMIT, False), (2**20, True)])
def test_bulks_fit_amazons_limit_and_shrink_to_a_lower_one(proxy, new_store, limit, refusals):
    limit_requests(proxy, limit)
    store = proxy.store(new_store())
    index, document = store.index("state"), {"value": {"text": "x" * 2**19}}
    store.engine.bulk(put_action(index, str(number), document) for number in range(24))
    assert len(store.engine.get(index, [str(number) for number in range(24)], ["none"])) == 24
    assert any(len(request.body) > limit for request in proxy.requests) == refusals


def test_an_article_that_no_request_can_hold_is_named(proxy, new_store, client_of):
    limit_requests(proxy, AMAZON_LIMIT)
    client = client_of(proxy.store(new_store()))
    long = {"id": "长文", "content": prose(1, 1000) * (MAX_CONTENT_CHARS // 1000)}
    answer = client.post("/api/articles", json=[long])
    assert answer.status_code == 413
    assert "'长文'" in answer.json()["detail"]
    assert "Shorten it" in answer.json()["detail"]
    assert client.post("/api/articles", json=[{"title": "地铁开通"}]).status_code == 200


def refusal(kind, reason):
    cause = {"type": kind, "reason": reason}
    return {"error": {"root_cause": [cause], **cause}}


@pytest.mark.parametrize(
    ("body", "reason", "advice"),
    [
        (refusal("index_create_block_exception", CREATE_BLOCK), CREATE_BLOCK, "disk"),
        (refusal("security_exception", NO_MONITOR), NO_MONITOR, "privileges"),
        ({"Message": "User: anonymous is not authorized"}, "User: anonymous", "privileges"),
    ],
)
def test_a_403_gives_the_engines_reason(proxy, store, client_of, body, reason, advice):
    proxy.intercept = lambda _: Response(403, body)
    answer = client_of(proxy.store(store)).get("/api/search")
    assert answer.status_code == 502
    assert advice in answer.json()["detail"].split(reason.rstrip(";"))[1]
    assert "credentials" not in answer.json()["detail"]


def failed_phase(status, reason, root_cause=(), **more):
    error = {"type": "search_phase_execution_exception", "reason": reason}
    return Response(status, {"error": error | {"root_cause": list(root_cause)} | more})


def illegal_state(reason):
    return [{"type": "illegal_state_exception", "reason": reason}]


MISSING_SHARDS = {
    "type": "search_phase_execution_exception",
    "reason": "Search rejected due to missing shards [[articles][0]].",
}


@pytest.mark.parametrize(
    "failure",
    [
        failed_phase(503, "", caused_by=MISSING_SHARDS),
        failed_phase(503, "all shards failed"),
        failed_phase(500, "all shards failed", illegal_state("no node found for id: Zk3")),
        failed_phase(500, "all shards failed", illegal_state("node [Zk3] is not available")),
    ],
    ids=["missing shards", "no shard", "no node found", "node not available"],
)
def test_a_first_page_leaves_a_point_in_time_whose_node_is_gone(proxy, store, client_of, failure):
    client = client_of(through := proxy.store(store))
    search = {"q": "云溪", "dedup": "off", "size": 1}
    before = client.get("/api/search", params=search).json()
    lost = next(each for each in proxy.requests if each.path == "/_search").json()["pit"]["id"]
    proxy.intercept = lambda request: (
        failure if request.path == "/_search" and request.json()["pit"]["id"] == lost else None
    )

    with pytest.raises(SnapshotLost):
        through.engine.search_snapshot(lost, {})
    walk = client.get("/api/search", params=search | {"cursor": before["next_cursor"]})
    assert walk.status_code == 410
    assert client.get("/api/search", params=search).json()["hits"] == before["hits"]


def test_an_overloaded_engine_has_not_lost_the_point_in_time(proxy, store):
    busy = [{"type": "rejected_execution_exception", "reason": "the queue is full"}]
    proxy.intercept = lambda _: failed_phase(429, "all shards failed", busy)
    with pytest.raises(EngineUnavailable, match="the queue is full"):
        proxy.store(store).engine.search_snapshot("open", {})


def test_a_node_that_answers_503_is_asked_once(proxy, store):
    proxy.intercept = lambda _: Response(503, {"error": "starting"})
    with pytest.raises(EngineUnavailable):
        proxy.store(store).engine.request("GET", "/")
    assert len(proxy.requests) == 1
