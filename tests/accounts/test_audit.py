"""The audit log: an entry before each act, its outcome after, and words for what was changed."""

import os
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from accounts import audit, users
from engine.gateway import put_action
from engine.records import Records
from indexer.writing.writer import write_articles
from tests.fault_proxy import FaultProxy, Response
from tests.searching import story
from tests.stored import documents_in
from tingchao.jobs import retain
from workbench.api import synonyms as synonym_routes

TABLE = "id,title,source\nt1,青禾港封航,云溪日报\nt2,城东恢复供水,云溪日报\n".encode()
FULL_DISK = {
    "type": "cluster_block_exception",
    "reason": "disk usage exceeded flood-stage watermark",
}


@pytest.fixture(scope="module")
def store(new_store):
    return new_store()


@pytest.fixture(autouse=True)
def empty_log(store):
    Records(store, audit.Entry).remove(*(each.id for each in audit.entries(store, 1_000)))


@pytest.fixture
def proxy(engine_url):
    with FaultProxy(engine_url) as proxy:
        yield proxy


def log_of(client, **asked):
    return client.get("/api/audit", params=asked).json()["entries"]


def writes_to(kind, request):
    return request.path == "/_bulk" and f"-{kind}".encode() in request.body.partition(b"\n")[0]


def is_stored(client, article_id):
    return client.get(f"/api/articles/{article_id}").status_code == 200


@pytest.mark.parametrize("action", ["delete", "import_undo"])
@pytest.mark.slow
def test_a_killed_command_leaves_an_unfinished_entry(new_store, client_of, proxy, action):
    client = client_of(store := new_store())
    done = client.post("/api/imports", files={"file": ("港口.csv", TABLE)}).json()
    arguments = ["delete", "封航"] if action == "delete" else ["imports", "undo", done["import_id"]]

    def kill_once_articles_are_gone(request):
        if request.path == "/_bulk" and b'{"delete"' in request.body:
            answer = proxy.forward(request)
            command.kill()
            return answer
        return None

    proxy.intercept = kill_once_articles_are_gone
    settings = {"TINGCHAO_ES_URL": proxy.url, "TINGCHAO_INDEX": store.prefix}
    with subprocess.Popen(
        [sys.executable, "-m", "tingchao", *arguments, "--yes"], env=os.environ | settings
    ) as command:
        assert command.wait() == -signal.SIGKILL

    (entry,) = log_of(client, action=action)
    words = (
        {"q": "封航", "articles": "1"}
        if action == "delete"
        else {"file": "港口.csv", "articles": "2"}
    )
    assert not is_stored(client, "t1")
    assert entry["outcome"] == "unfinished"
    assert words.items() <= entry["details"].items()
    assert "未完成" in client.get("/audit").text


def test_no_act_happens_without_its_entry_and_the_cause_is_told(store, client_of, proxy, tingchao):
    write_articles(store, story("kept", 1))
    client = client_of(proxy.store(store))
    proxy.intercept = lambda it: (
        Response(429, {"error": FULL_DISK}) if writes_to("audit", it) else None
    )

    answer = client.delete("/api/articles/kept-0")
    refused = tingchao("blocklist", "add", "source", "信息港", es_url=proxy.url)

    assert (answer.status_code, is_stored(client, "kept-0")) == (507, True)
    assert "disk is full" in answer.text
    assert "disk is full" in str(refused.exception)
    assert client.get("/api/blocklist").json() == {"blocklist": []}


def test_an_outcome_that_cannot_be_stored_does_not_hide_the_act(store, client_of, proxy, caplog):
    write_articles(store, story("going", 1))
    client = client_of(proxy.store(store))
    proxy.intercept = lambda it: (
        Response(429, {"error": FULL_DISK}) if b'"done"' in it.body else None
    )

    assert client.delete("/api/articles/going-0").status_code == 204
    assert [each["outcome"] for each in log_of(client)] == ["unfinished"]
    assert "going-0" in caplog.text


@pytest.mark.parametrize("route", ["/api/imports", "/api/imports?progress=true", "/import/run"])
def test_an_import_that_fails_behind_a_status_of_200_is_failed(new_store, client_of, proxy, route):
    client = client_of(proxy.store(new_store()))
    proxy.intercept = lambda it: (
        Response(429, {"error": FULL_DISK}) if writes_to("articles", it) else None
    )

    assert client.post(route, files={"file": ("港口.csv", TABLE)}).status_code == 200

    (entry,) = log_of(client)
    assert (entry["outcome"], entry["details"]) == ("failed", {"file": "港口.csv"})
    assert "disk is full" in entry["error"]


def test_an_upload_is_unfinished_while_it_runs_and_then_counted(store, client_of, client, proxy):
    seen = []
    proxy.intercept = lambda it: seen.extend(log_of(client) if writes_to("articles", it) else ())

    client_of(proxy.store(store)).post("/import/run", files={"file": ("港口.csv", TABLE)})
    (past, *_) = client.get("/api/imports").json()["imports"]
    for _ in range(2):
        client.post(f"/imports/{past['id']}/undo")

    assert {each["outcome"] for each in seen} == {"unfinished"}
    assert [
        (each["outcome"], each["counts"], each["details"]["file"]) for each in log_of(client)
    ] == [
        ("done", {"removed": 2, "restored": 0}, "港口.csv"),
        ("done", {"new": 2}, "港口.csv"),
    ]


def test_a_crash_is_a_failure_whose_message_is_not_kept(client, monkeypatch):
    monkeypatch.setattr(synonym_routes.sets, "add_set", lambda *_: {}["hush"])
    with pytest.raises(KeyError):
        client.post("/api/synonyms", json={"words": ["云水", "云溪水务"]})
    assert [(each["outcome"], each["error"]) for each in log_of(client)] == [("failed", "KeyError")]


def test_what_changes_nothing_leaves_no_entry(store, client, tingchao, tmp_path):
    write_articles(store, story("alone", 1, title="独自成篇的夜市通告"))
    (file := tmp_path / "港口.csv").write_bytes(TABLE)

    statuses = [
        client.delete("/api/articles/missing").status_code,
        client.post("/api/monitors", json={"name": 5, "monitor_id": [{}], "url": 1}).status_code,
        client.post("/monitors/new", data={"name": "夜市", "q": "("}).status_code,
        client.post(
            "/api/imports", files={"file": ("a.csv", TABLE)}, data={"time_zone": "?"}
        ).status_code,
        client.post("/api/imports", files={"file": ("empty.csv", b"")}).status_code,
        client.post("/api/imports/preview", files={"file": ("a.csv", TABLE)}).status_code,
        client.post("/api/articles/alone-0/split").status_code,
        client.post("/sources/gone/delete").status_code,
    ]
    tingchao("index", str(file), "--dry-run")
    tingchao("synonyms", "add", "孤词")
    tingchao("monitor", "remove", "missing")
    retain(store, 36_500, lambda *_: None)

    assert statuses == [404, 422, 400, 400, 200, 200, 200, 200]
    assert log_of(client) == []


def test_what_is_removed_is_named_in_words_and_no_secret_is(store, client):
    def made(path, **body):
        return client.post(path, json=body).json()["id"]

    monitor = "/api/monitors/" + made("/api/monitors", name="夜市", q="云溪")
    channel = made(f"{monitor}/channels", kind="json", url="https://bot.yunxi.test/hush?k=hush")
    source = made("/api/subscriptions", url="https://me:hush@feeds.yunxi.test/hush/rss?k=hush")
    named = made("/api/subscriptions", url="https://port.yunxi.test/hush", name="青禾港务")
    words = made("/api/synonyms", words=["云水", "云溪水务"])
    block = made("/api/blocklist", field="author", name="招聘小助手")
    expected = {
        f"{monitor}/channels/{channel}": {"monitor": "夜市", "host": "bot.yunxi.test"},
        monitor: {"monitor": "夜市"},
        f"/api/sources/{source}": {"host": "feeds.yunxi.test"},
        f"/api/subscriptions/{named}": {"source": "青禾港务", "host": "port.yunxi.test"},
        f"/api/synonyms/{words}": {"set": "云水, 云溪水务"},
        f"/api/blocklist/{block}": {"field": "author", "name": "招聘小助手"},
    }

    for path, details in expected.items():
        assert client.delete(path).status_code == 204
        assert details.items() <= log_of(client)[0]["details"].items()

    page = client.get("/audit").text
    assert "hush" not in str(documents_in(store, "audit"))
    assert not [each for each in (channel, source, named, words, block) if each in page]


def test_a_headline_is_shown_until_its_article_is_deleted(store, client, tingchao):
    write_articles(store, story("pair", 2, title="码头夜间施工扰民", source="青禾晚报"))
    decision = tingchao("stories", "split", "pair-1").stdout.split()[-1]
    tingchao("stories", "undo", decision)
    assert "headline=码头夜间施工扰民" in tingchao("audit", "--action", "decision_undo").stdout

    for each in ("pair-0", "pair-1"):
        client.delete(f"/api/articles/{each}")

    assert [each["details"]["outlet"] for each in log_of(client)] == ["青禾晚报"] * 4
    assert "码头" not in str(log_of(client)) + str(documents_in(store, "audit"))


def test_a_revoked_token_is_named_by_its_label(new_store, client_of):
    client, password = client_of(store := new_store()), "潮起潮落 twice a day"
    users.add_user(store, "Lan", "administrator", password)
    client.post("/signin", data={"name": "lan", "password": password})
    token = client.post("/api/account/tokens", json={"label": "夜间脚本"}).json()["id"]

    for _ in range(2):
        client.post(f"/account/tokens/{token}/revoke")

    assert [each["details"]["label"] for each in log_of(client, action="token_revoke")] == [
        "夜间脚本"
    ]


def test_retention_counts_what_it_deletes(new_store, client_of):
    long_ago = datetime.now(UTC) - timedelta(days=90)
    write_articles(store := new_store(), story("old", 2, published_at=long_ago))

    retain(store, 30, lambda *_: None)

    (entry,) = log_of(client := client_of(store), by="(retention)")
    assert (entry["outcome"], entry["details"], entry["counts"]) == (
        "done",
        {"days": "30"},
        {"deleted": 2},
    )
    assert "deleted 2" in client.get("/audit?lang=en").text


def test_entries_of_format_2_are_done_and_found_in_any_case_or_width(
    new_store, client_of, tingchao
):
    alias = (store := new_store()).alias("audit")
    fields = {name: {"type": "keyword"} for name in ("id", "by", "action")}
    fields |= {"at": {"type": "date"}, "details": {"type": "object", "enabled": False}}
    mappings = {"_meta": {"format": 2}, "dynamic": "strict", "properties": fields}
    store.engine.request("PUT", f"/{alias}-000000", {"mappings": mappings, "aliases": {alias: {}}})
    store.engine.bulk(
        put_action(alias, by, {"id": by, "at": "2026-01-05T08:00:00Z", "by": by, "action": "tone"})
        for by in ("Strauß", "STRAUSS", "Strauss2")
    )
    client = client_of(store)

    assert client.post("/api/blocklist", json={"field": "source", "name": "信息港"}).is_success
    found = log_of(client, by=" ｓｔｒａｕｓｓ")
    assert {(each["by"], each["outcome"]) for each in found} == {
        ("Strauß", "done"),
        ("STRAUSS", "done"),
    }
    assert log_of(client, by="nobody") == []
    assert tingchao("audit", "--by", "strauss2", index=store.prefix).stdout.endswith(
        "outcome=done\n"
    )


def test_a_restore_is_counted_and_a_refused_one_leaves_no_entry(new_store, tingchao, tmp_path):
    write_articles(store := new_store(), story("saved", 2))
    file = str(tmp_path / "saved")
    tingchao("backup", file, index=store.prefix)

    assert tingchao("restore", file, index=store.prefix).exit_code == 1
    assert tingchao("restore", file, "--replace", index=store.prefix).exit_code == 0

    (entry,) = audit.entries(store, 5)
    assert (entry.outcome, entry.details, entry.counts) == ("done", {"file": file}, {"articles": 2})
