"""Every link and button of every page, for each role, with no data and with some."""

import io
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count
from zoneinfo import ZoneInfo

import docx
import pytest
from fastapi import FastAPI
from fastapi.responses import HTMLResponse

from accounts import sessions, users
from accounts.callers import LOCAL, ROLES
from corpus.mentions import Names
from indexer.intake.subscriptions.plans import Subscription
from indexer.intake.subscriptions.polling import poll_subscriptions
from indexer.intake.subscriptions.saved import subscribe
from indexer.subjects.saving import add_subject
from indexer.writing.writer import write_articles
from monitoring.briefings.rounds import run_schedules
from monitoring.briefings.schedules import Timing, set_schedule
from monitoring.monitors import create_monitor
from monitoring.plans import Plan
from monitoring.reports.contents import ReportItem
from monitoring.reports.drafts import assist_draft, keep_draft
from monitoring.reports.gathering import ReportRequest, make_report
from monitoring.triage import Flagging, flag_stories
from outbound import Client
from search.service import Service
from tests.feeds import item, rss
from tests.workbench.browser.crawling import Crawler, Watched
from tingchao.sample import COMPLAINT, sample_articles
from workbench.admission import SESSION_COOKIE
from workbench.app import create_app
from workbench.pages.shared.addresses import address
from workbench.pages.shared.language import LANGUAGE_COOKIE
from workbench.permissions import PERMISSIONS

pytestmark = pytest.mark.browser

ME, COLLEAGUE, PASSWORD = "ting", "lan", "tide and moon"
# All text ends so. The crawler fails on a <u>, which no page has of its own.
MARKUP = '"><u>'

# No link leads to a search that has to be typed: an affair, a question and a slip.
STARTS = (
    "/",
    "/search?q=停水|供水&by=review",
    "/search?q=最近一周云溪有哪些负面消息",
    "/search?q=云西停水",
)

# Every other route of a page must be reached by each role that may use it.
WITHOUT_SCRIPTS = {"POST /tone"}
NOT_OFFERED = {
    "viewer": {"GET /parts/mergeable"},
    "analyst": WITHOUT_SCRIPTS,
    "administrator": WITHOUT_SCRIPTS,
}


@pytest.fixture
def service(store, site):
    """It is noon in its zone, so that today holds the same articles at any hour."""
    site.pages["/typed"] = '{"errcode": 0}'
    zone = ZoneInfo(f"Etc/GMT{datetime.now(UTC).hour - 12:+}")
    return Service(store, zone, outbound=Client(site.allowed))


def add_data(service, site):
    """Gives lists to start from that outlast having an item flagged away or split off."""
    now = datetime.now(service.zone)
    watched, _ = (add_subject(service.store, Names(name)) for name in ("星驰汽车", "澄光能源"))
    water = create_monitor(service, Plan(name=f"供水{MARKUP}", subjects=("水务集团", "供水")))
    firm = create_monitor(service, Plan(name=f"汽车{MARKUP}", subject=watched.id))
    articles = [awkward(each) for each in sample_articles(now)]
    write_articles(service.store, articles)
    noted = Flagging(ids=[articles[-1].id], flag="important", note=MARKUP, assignee=ME)
    flag_stories(service, water.id, LOCAL, noted)
    for monitor in (water, firm):
        set_schedule(service, monitor.id, "daily", Timing(), now - timedelta(days=1))
    run_schedules(service, now)
    draft = keep_draft(service.store, make_report(service, ReportRequest(q="停水")), LOCAL)
    assist_draft(service.store, draft.id, "advice", ReportItem(key="", text=MARKUP), LOCAL)
    site.pages["/feed"] = rss(item(guid="1"), item("", guid="unreadable"))
    source, _ = subscribe(service.store, site.allowed, Subscription(url=f"{site.url}/feed"))
    poll_subscriptions(service.store, [source], service.outbound, service.zone)
    subscribe(service.store, site.allowed, Subscription(url=f"{site.url}/not-yet-polled"))
    # The first subject of the list has no monitor, and so can be deleted.
    return "/subjects", address("/search", monitor=firm.id), address("/story", id=articles[-1].id)


def awkward_id(plain):
    return f"../{plain}?a#b&c=%2F"


def awkward(article):
    texts = article.model_dump(include={"title", "content", "source", "author", "category"})
    return article.model_copy(
        update={name: text + MARKUP for name, text in texts.items() if text}
        | {
            "id": awkward_id(article.id),
            "url": article.url if article.title else "javascript:alert(1)",
            "extra": article.extra | {MARKUP: MARKUP},
        }
    )


def filler(site, rows):
    """What is typed and uploaded. The only address is the test's own site."""
    typed = {
        "url": f"{site.url}/typed",
        "q": "云溪",
        "find": "云溪",
        "words": f"停水、断水{MARKUP}",
    }
    typed |= {
        "note": MARKUP,
        "assignee": ME,
        "text": COMPLAINT + MARKUP,
        "other": awkward_id("water-1"),
    }
    numbers = count()
    docx.Document().save(template := io.BytesIO())
    files = {
        "/sources/opml": f'<opml><body><outline xmlUrl="{site.url}/b"/></body></opml>'.encode(),
        "/synonyms/import": "涨价,提价\n".encode(),
        "/outlets/import": "name,tier\n云溪日报,local\n".encode(),
        "/letterhead/template": template.getvalue(),
    }

    def fill(field):
        name, kind, purpose, is_required, action = field.evaluate(
            "f => [f.name, f.type, f.autocomplete, f.required, f.form?.getAttribute('action')]"
        )
        if kind == "file":
            content = files.get(action, f"标题,正文\n{rows}".encode())
            field.set_input_files({"name": "新闻.csv", "mimeType": "text/csv", "buffer": content})
        elif kind == "password" and is_required:
            field.fill(PASSWORD)
        elif name == "url" and action.startswith("/sources/"):  # No two may have one address.
            field.fill(f"{site.url}/{next(numbers)}")
        elif purpose == "username":
            field.fill(ME)
        elif name in typed or is_required:
            field.fill(typed.get(name, "云溪" if action == "/users" else f"云溪{MARKUP}"))

    return fill


@pytest.fixture
def context(browser, serve):
    """It closes before the server, which would wait for its connections."""
    with browser.new_context(viewport={"width": 1100, "height": 600}) as context:
        yield context


@pytest.fixture
def crawl(context, serve, service, site):
    """Gives the faults that were met, and the routes of pages that were never reached."""

    def crawl(role, language, starts=(), rows=""):
        store, app, cookies = (
            service.store,
            Watched(create_app(service)),
            {LANGUAGE_COOKIE: language},
        )
        url = serve(app)
        app.state.service = replace(service, public_url=url)
        users.add_user(store, COLLEAGUE, "administrator", PASSWORD)
        users.add_user(store, ME, role, PASSWORD)

        def stay_signed_in():
            """Also undoes a click on the other language."""
            if not sessions.user_of_session(store, cookies.get(SESSION_COOKIE, "")):
                me = users.find_user(store, ME)
                sessions.start_session(store, me, "another browser")
                cookies[SESSION_COOKIE] = sessions.start_session(store, me, "Chromium")
            context.add_cookies([{"name": n, "value": v, "url": url} for n, v in cookies.items()])

        crawler = Crawler(context, url, app, filler(site, rows), stay_signed_in)
        return crawler.faults_from(*starts, *STARTS), app.page_routes - app.reached

    return crawl


@pytest.mark.parametrize(
    ("role", "language"), [("viewer", "en"), ("analyst", "zh"), ("administrator", "en")]
)
def test_with_no_data(crawl, role, language):
    faults, unreached = crawl(role, language)
    assert not faults, "\n".join(faults)
    assert not unreached & {"GET /search", "GET /sources", "POST /signout"}


@pytest.mark.parametrize(
    ("role", "language"), [("viewer", "zh"), ("analyst", "en"), ("administrator", "zh")]
)
def test_with_data(crawl, service, site, role, language):
    starts = add_data(service, site)
    faults, unreached = crawl(role, language, starts, f"城东恢复供水{MARKUP},抢修已经结束。\n")
    within_role = (None, *ROLES[: ROLES.index(role) + 1])
    missed = sorted(unreached - NOT_OFFERED[role])
    faults += [f"never reached: {each}" for each in missed if PERMISSIONS[each].role in within_role]
    assert not faults, "\n".join(faults)


def test_the_crawler_notices_each_kind_of_fault(context, serve):
    app = FastAPI()
    pages = {
        "/": '<a href="/a">甲</a><a href="https://news.example/">乙</a><a href="/missing">丙</a>',
        "/a": '<details><summary>丁</summary><button onclick="nothing()">戊</button></details>'
        '<form method="post" action="/b"><button title="site.home">己</button></form>',
    }
    policy = {"content-security-policy": "default-src 'none'; script-src 'unsafe-inline'"}
    for path, html in pages.items():
        app.add_route(path, lambda _, html=html: HTMLResponse(html, headers=policy))
    app.add_route("/b", lambda _: 1 / 0, ["POST"])
    url = serve(watched := Watched(app))
    faults = Crawler(context, url, watched, fill=None, before_opening=lambda: None).faults_from("/")
    assert {each.splitlines()[-1].partition(" [")[0] for each in faults} == {
        "500 from POST /b?",
        "ZeroDivisionError: division by zero",
        f"404 from GET {url}/missing",
        "script error: nothing is not defined",
        "untranslated: site.home",
    }
