from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from typer.testing import CliRunner

from indexer.writing.writer import write_articles
from monitoring.agenda import agenda_of
from monitoring.monitors import list_monitors
from monitoring.status import status_of
from search.paging.results import search_page
from search.query.criteria import Search
from search.service import Service
from search.stories.tracing import trace, traced_article
from tests.searching import hits_of
from tests.stored import stories_in
from tingchao.cli import app
from tingchao.commands import serve
from tingchao.sample import sample_articles
from tingchao.wiring import open_store

NOW = datetime(2025, 1, 2, 14, 30, tzinfo=ZoneInfo("Asia/Shanghai"))


@pytest.mark.parametrize("hour", [0, 8, 23])
def test_the_sample_fills_the_last_seven_days_and_nothing_is_from_the_future(hour):
    now = NOW.replace(hour=hour)
    times = [article.published_at for article in sample_articles(now)]
    assert {time.date() for time in times} == {now.date() - timedelta(n) for n in range(7)}
    assert max(times) <= now


def test_the_samples_reprints_fold_and_its_bulletins_do_not(store):
    articles = sample_articles(NOW)
    write_articles(store, articles)

    assert [copies for copies in stories_in(store) if len(copies) > 1] == [
        [f"complaint-{number:02}" for number in range(1, 33)],
        ["metro-1", "metro-2", "metro-3"],
        ["orange-1", "orange-2"],
        ["pipes-plan-1", "pipes-plan-2"],
        ["post-1", "post-2"],
        ["recall-1", "recall-2", "recall-3", "recall-4"],
        ["restored-1", "restored-2", "restored-3"],
        ["water-1", "water-2", "water-3", "water-4", "water-5", "water-6"],
    ]
    service = Service(store)
    sources = trace(service, traced_article(service, "pipes-rewrite")).hits
    assert {hit.id: hit.earlier for hit in sources} == {"water-1": True, "pipes-opinion": True}
    three_days_on = sample_articles(NOW + timedelta(days=3))
    assert write_articles(store, three_days_on) == {"updated": len(articles)}


def test_the_demo_serves_the_sample_apart_from_the_users_data(store, engine_url, monkeypatch):
    served = []
    monkeypatch.setattr(serve, "run_service", lambda settings, host, port: served.append(settings))
    environment = {"TINGCHAO_ES_URL": engine_url, "TINGCHAO_INDEX": store.prefix}
    for _ in range(2):
        result = CliRunner().invoke(app, ["demo"], env=environment, catch_exceptions=False)

    demo = open_store(served[-1])
    assert f"TINGCHAO_INDEX={demo.prefix}" in result.output
    assert demo.engine.count(demo.index("articles")) == len(sample_articles(NOW))
    assert store.find_live("articles") is None
    service = Service(demo)
    (water,) = (each for each in list_monitors(service) if each.plan.name == "云溪供水")
    assert [each.gained for each in status_of(service, water).surges] == [32]
    flagged = hits_of(service, flags_of=water.id, flag=["important", "handled"])
    assert [len(each.triage.history) for each in flagged] == [1, 1]

    agenda = agenda_of(service)
    assert {"fire", "digest", "order"} <= {each.hit.id for each in agenda.risks}
    assert {each.subject_name for each in agenda.risks} == {"星驰汽车"}
    left_out = search_page(service, Search(subject=agenda.risks[0].subject)).left_out
    assert (left_out.passing, left_out.other) == (1, 1)
