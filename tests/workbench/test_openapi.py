"""Requests generated from the description of every route and page never crash the service."""

import re
from datetime import datetime, timedelta

import pytest
import schemathesis
from hypothesis import given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from accounts.callers import LOCAL
from accounts.tokens import Access
from accounts.user_tokens import add_token
from accounts.users import add_user
from corpus.outlets.directory import Listing
from indexer.history.recording import Recording
from indexer.intake.subscriptions.plans import Subscription
from indexer.intake.subscriptions.saved import subscribe
from indexer.stories.decisions import split_article
from indexer.writing.blocklist import block
from indexer.writing.writer import write_articles
from monitoring.briefings.kept import kept_briefings
from monitoring.briefings.rounds import run_schedules
from monitoring.briefings.schedules import Timing, set_schedule
from monitoring.channels import Address, add_channel
from monitoring.monitors import create_monitor
from monitoring.plans import Plan
from monitoring.reports.drafts import keep_draft
from monitoring.reports.gathering import ReportRequest, make_report
from outbound import Client
from search.query.outlets.entries import add_outlet
from search.query.synonyms.sets import add_set
from search.service import Service
from tests.interface import openapi_with_pages
from tests.searching import story
from tests.sites import Site
from workbench.app import create_app

DESCRIPTION = schemathesis.openapi.from_dict(openapi_with_pages(create_app(Service(store=None))))
OPERATIONS = [found.ok() for found in DESCRIPTION.get_all_operations()]
REMOVES = re.compile(r"^DELETE |/(delete|remove)$")
SHARED_TOKEN = "writer-secret"


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    """One on loopback would carry a request to a generated address past `refused_hosts`."""
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture(scope="module")
def site():
    """Where the stored channel sends to."""
    with Site() as site:
        site.pages["/hook"] = "{}"
        yield site


@pytest.fixture(scope="module")
def service(new_store, site):
    access = Access(api_token=SHARED_TOKEN)
    return Service(new_store(), access=access, outbound=Client(site.allowed))


@pytest.fixture(scope="module")
def app(service):
    return create_app(service)


@pytest.fixture(scope="module")
def tokens(service):
    """One caller who is a user, and one who is not."""
    add_user(service.store, "岚", "administrator", "tide and moon")
    return [add_token(service.store, "岚", "script")[1], SHARED_TOKEN]


@pytest.fixture(scope="module")
def stored_ids(service, site, tokens):
    """A generated id names nothing, so it would end every request at a 404."""
    store, recording = service.store, Recording(service.store, "api")
    write_articles(store, [*story("a", 3), *story("b")])
    write_articles(store, story("c"), recording)
    monitor = create_monitor(service, Plan(name="云溪", q="云溪")).id
    set_schedule(service, monitor, "daily", Timing(), datetime.now(service.zone) - timedelta(1))
    run_schedules(service)
    feed = Subscription(url="https://yunxi.example/feed")
    hook = Address(kind="json", url=f"{site.url}/hook")
    return {
        **dict.fromkeys(("id", "article_id"), "a-0"),
        **{name: ["a-1"] for name in ("ids", "article_ids")},
        "other_id": "b-0",
        "block_id": block(store, "source", "广告", "岚").id,
        "briefing_id": kept_briefings(store, monitor)[0].id,
        "channel_id": add_channel(service, monitor, hook).id,
        "decision_id": split_article(store, "a-2").id,
        "import_id": recording.id,
        "monitor_id": monitor,
        "name": add_user(store, "汀", "viewer", "tide and moon").id,
        "outlet_id": add_outlet(store, Listing(name="云溪日报")).id,
        "report_id": keep_draft(store, make_report(service, ReportRequest()), LOCAL).id,
        "set_id": add_set(store, ["停水", "断水"]).id,
        "source_id": subscribe(store, service.outbound.allowed, feed)[0].id,
    }


def test_every_described_route_is_among_the_operations(app):
    described = {(method, path) for path, item in app.openapi()["paths"].items() for method in item}
    assert described < {(each.method, each.path) for each in OPERATIONS}


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.label)
@pytest.mark.slow
def test_no_request_gets_a_server_error(app, tokens, stored_ids, refused_hosts, operation):
    cases = operation.as_strategy()
    if operation.body or operation.query:
        cases |= operation.as_strategy(generation_mode=GenerationMode.NEGATIVE)
    looked_up = len(refused_hosts)

    @settings(max_examples=20 if operation.path.startswith("/api/") else 8)
    @given(cases, st.sampled_from(tokens), st.booleans())
    def check(case, token, keeps_its_ids):
        if not (keeps_its_ids or REMOVES.search(operation.label)):
            for named in (case.path_parameters, case.query, case.body):
                if isinstance(named, dict):
                    named.update({name: stored_ids[name] for name in named.keys() & stored_ids})
        headers = {"host": "localhost", "authorization": f"Bearer {token}"}
        response = case.call(app=app, headers=headers, allow_redirects=False)
        assert response.status_code < 500
        assert "www-authenticate" not in response.headers
        assert not response.headers.get("location", [""])[0].startswith("/signin?")

    check()
    assert refused_hosts[looked_up:] == []


def test_whatever_takes_a_search_takes_every_filter_at_once(client_of, service, stored_ids):
    """Few generated searches are valid, so few get as far as the page that shows them."""
    names = ("source", "author", "category", "tag")
    asked = {"q": "云溪", "tone": "negative", "since": "2025-01-01", "until": "2025-12-31"}
    asked |= dict.fromkeys(names, "甲") | {f"exclude_{name}": "乙" for name in names}
    paths = [
        each.path.replace("{monitor_id}", stored_ids["monitor_id"])
        for each in OPERATIONS
        if each.method == "get" and "exclude_tag" in [parameter.name for parameter in each.query]
    ]
    client = client_of(service.store, access=service.access)
    client.headers["authorization"] = f"Bearer {SHARED_TOKEN}"
    assert "/delete" in paths
    assert [path for path in paths if client.get(path, params=asked).is_server_error] == []


def test_no_two_schemas_share_a_name(client):
    # FastAPI would name both after their modules, which renames a generated client's classes.
    assert [name for name in client.app.openapi()["components"]["schemas"] if "__" in name] == []
