"""Subscriptions through the API, the commands and the service's jobs, and alerts on sources."""

import json
from datetime import timedelta
from types import SimpleNamespace

import pytest

from engine.jobs import JobFailed
from indexer.intake.sources.health import Haul, SourceFailed, utc_now
from indexer.intake.sources.overview import remove_source
from indexer.intake.sources.records import Source, all_sources, change_source, note_look
from outbound import Client
from search.service import Service
from tests.feeds import item, rss
from tests.sites import Site
from tingchao import collect_run
from tingchao.jobs import jobs_of
from tingchao.settings import Settings
from tingchao.wiring import webhook_of


@pytest.fixture(scope="module")
def store(new_store):
    return new_store()


@pytest.fixture
def site(store):
    with Site() as site:
        site.pages["/feed?key=hush"] = rss(item(guid=site.place))
        yield site
    for source in all_sources(store):
        remove_source(store, source.id)


@pytest.fixture
def run_job(store, site):
    def run(name, **settings):
        settings = Settings(**settings)
        service = Service(store, outbound=Client(site.allowed), webhook=webhook_of(settings))
        jobs = jobs_of(settings, service)
        next(job for job in jobs if job.name == name).run(lambda *_: None)

    return run


def test_a_subscription_is_polled_by_the_job_and_shown(store, site, client_of, run_job):
    client, url = client_of(store, outbound=Client(site.allowed)), f"{site.url}/feed?key=hush"
    assert client_of(store).post("/api/subscriptions", json={"url": url}).status_code == 400
    added = client.post("/api/subscriptions", json={"url": url, "category": "本地"}).json()
    client.post("/api/subscriptions", json={"url": f" {url}#again"})
    assert (added["state"], site.visits) == ("waiting", [])

    run_job("subscriptions"), run_job("subscriptions")

    (source,) = client.get("/api/sources").json()["sources"]
    assert (source["state"], len(site.visits)) == ("ok", 1)
    assert source["subscription"]["url"] == f"{site.url}/feed?key=***"
    assert client.get(f"/api/articles/{source['recent'][0]['id']}").json()["category"] == "本地"
    for language in ("zh", "en"):
        page = client.get("/sources", params={"lang": language}).text
        assert "城东恢复供水" in page
        assert "hush" not in page
        assert "<code>tingchao consume</code>" in page

    path = f"/api/subscriptions/{source['id']}"
    assert client.patch(path, json={"paused": True}).json()["subscription"]["category"] == "本地"
    client.post(f"{path}/fetch")
    run_job("subscriptions")
    assert len(site.visits) == 1
    client.post(f"/sources/{source['id']}/edit", data={"name": "", "category": "", "minutes": "5"})
    run_job("subscriptions")
    assert len(site.visits) == 2
    assert client.get(f"/api/articles/{source['recent'][0]['id']}").json()["category"] is None
    assert [client.delete(path).status_code for _ in "12"] == [204, 404]


def test_the_commands_import_fetch_list_and_remove(site, tingchao, tmp_path):
    def run(*arguments):
        return tingchao("subscriptions", *arguments, private_addresses=site.place)

    urls = (f"{site.url}/feed?key=hush", "file:///feed.xml")
    (tmp_path / "list.opml").write_text("".join(f'<outline xmlUrl="{url}"/>' for url in urls))
    imported = run("import", str(tmp_path / "list.opml"))
    assert (imported.exit_code, imported.stdout) == (3, "1 added, 0 there already, 1 refused.\n")
    source_id = run("add", urls[0], "--name", "云溪发布").stdout.strip()
    assert run("fetch").stdout == "云溪发布: 1 new, 0 updated, 0 unchanged, 0 rejected.\n"
    assert run("fetch", "--due").stdout == ""
    assert run("list").stdout.startswith(f"{source_id}\tok\t云溪发布\t")
    site.pages.clear()
    assert run("fetch", source_id).exit_code == 1
    run("remove", source_id)
    assert json.loads(run("list", "--json").stdout) == {"subscriptions": []}


def test_a_setting_has_the_service_watch_a_folder(store, run_job, client, tmp_path):
    (tmp_path / "posts.jsonl").write_text('{"id": "watched", "甲": "水压恢复"}\n')
    run_job("folder", watch_folder=tmp_path, collect_map="甲=content")
    assert client.get("/api/articles/watched").json()["content"] == "水压恢复"


def test_the_command_watches_a_folder_until_it_is_stopped(site, tingchao, tmp_path, monkeypatch):
    def grow_or_stop(_):
        if (tmp_path / "a.jsonl").exists():
            raise KeyboardInterrupt
        (tmp_path / "a.jsonl").write_text('{"title": "后来才有"}\n{"tit')

    monkeypatch.setattr(collect_run, "time", SimpleNamespace(sleep=grow_or_stop))
    done = tingchao("index", "--watch", str(tmp_path))
    assert done.exit_code == 0
    assert done.stdout == "a.jsonl: 1 new, 0 updated, 0 unchanged, 0 rejected.\n"


def test_each_episode_is_alerted_once_and_none_is_lost(store, site, run_job, client):
    source = Source.new("folder", "/crawler")

    def fail_thrice():
        for _ in range(3):
            note_look(store, source, Haul(), SourceFailed("folder", "It is gone."))

    def alerted(**settings):
        site.visits.clear()
        run_job("source-alerts", webhook_url=f"{site.url}/hook", **settings)
        return [json.loads(visit.body) for visit in site.visits]

    fail_thrice()
    with pytest.raises(JobFailed, match="HTTP 404"):
        alerted()
    site.pages["/hook"] = '{"errcode": 0}'
    ((told,),) = [message["sources"] for message in alerted()]
    assert (told["name"], told["state"], told["error"]) == ("/crawler", "failing", "It is gone.")
    assert "1 个采集源连续失败" in client.get("/sources").text
    fail_thrice()
    assert alerted() == []

    note_look(store, source, Haul(), None)
    fail_thrice()
    assert len(alerted()) == 1

    long_ago = source.health.model_copy(update={"since": utc_now() - timedelta(days=8)})
    change_source(store, source.id, lambda stored: stored.but(health=long_ago))
    (message,) = alerted(webhook_format="wecom")
    assert "没有新内容" in message["text"]["content"]
    assert alerted() == []
