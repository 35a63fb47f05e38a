"""Channels that hang, refuse or put off, and a sender that is killed."""

import json
import os
import secrets
import subprocess
import sys
import threading
from dataclasses import replace
from datetime import datetime, timedelta
from queue import Queue

import pytest

from engine.state import SharedValue
from indexer.intake.sources.health import Haul, SourceFailed
from indexer.intake.sources.records import Source, note_look
from indexer.writing.writer import write_articles
from monitoring import deliveries, monitors
from monitoring.alerts import deliver_alerts
from monitoring.briefings.kept import kept_briefings
from monitoring.briefings.rounds import run_schedules
from monitoring.briefings.schedules import Timing, set_schedule
from monitoring.channels import Address, add_channel
from monitoring.plans import Plan
from monitoring.rules import Alerts
from monitoring.source_alerts import alert_of_sources
from monitoring.trying import send_test
from outbound import Client
from outbound.channels.message import DeliveryFailed
from outbound.channels.webhooks import Webhook
from phrases import worded
from search.service import Service
from tests.searching import story

pytestmark = pytest.mark.slow

LONG = 60
"""Seconds. Only a test that fails waits so long."""


@pytest.fixture(scope="module")
def store(new_store):
    return new_store()


@pytest.fixture
def service(store, site, mailbox):
    yield (service := Service(store, outbound=Client(site.allowed), mail_server=mailbox.server))
    for monitor in monitors.list_monitors(service):
        monitors.delete_monitor(service, monitor.id)


def monitor_to(service, *places, kind="json", name="供水"):
    monitor = monitors.create_monitor(service, Plan(name=name, q="云溪"))
    for place in places:
        where = {"recipients": place} if kind == "email" else {"url": place}
        add_channel(service, monitor.id, Address(kind=kind, **where))
    return monitor


def publish(service, *titles, **fields):
    articles = [story(secrets.token_hex(4), title=title, **fields)[0] for title in titles]
    write_articles(service.store, articles)


def failures(service, **options):
    return [each.failure and str(each.failure) for each in deliver_alerts(service, None, **options)]


def log_of(service, monitor):
    return deliveries.deliveries_of(service.store, monitor.id)


def titles_in(visit):
    return [each["title"] for each in json.loads(visit.body)["stories"]]


def tomorrow(service):
    return datetime.now(service.zone) + timedelta(days=1)


class Hanging:
    """A page that answers only once it is released."""

    def __init__(self):
        self.asked, self.released = threading.Event(), threading.Event()

    def __call__(self, _):
        self.asked.set()
        self.released.wait(LONG)
        return "{}"


def test_broken_addresses_neither_starve_nor_blame_a_healthy_one_on_their_host(service, site):
    site.pages = {f"/broken{n}": lambda _: None for n in range(4)} | {"/healthy": "{}"}
    for path in ["/broken0", *site.pages]:
        monitor_to(service, site.url + path)
    publish(service, "城东停水")
    assert [bool(each) for each in failures(service)] == [True] * 5 + [False]
    assert sorted(site.paths) == sorted(site.pages)


def test_a_hanging_address_holds_up_no_other_in_its_round_or_the_next(service, site):
    heard, hanging = Queue(), Hanging()
    site.pages = {"/hanging": hanging, "/healthy": lambda _: heard.put(site.visits[-1]) or "{}"}
    monitor = monitor_to(service, f"{site.url}/hanging", f"{site.url}/healthy")
    for title in ("城东停水", "城西停水"):
        publish(service, title)
        while heard.empty():  # The address may not be free yet from the round before.
            failures(service, patience=0.1)
        heard.get()
    assert hanging.asked.wait(LONG)
    assert sorted(site.paths) == ["/hanging", "/healthy", "/healthy"]
    assert [each.error for each in log_of(service, monitor)] == [None] * 3

    hanging.released.set()
    assert failures(service) == [None]
    for path in site.pages:
        told = [titles_in(visit) for visit in site.visits if visit.path == path]
        assert told == [["城东停水"], ["城西停水"]]


def test_a_round_that_does_not_wait_reports_the_attempt_before(service, site):
    monitor_to(service, f"{site.url}/hook")
    publish(service, "城东停水")
    failures(service)
    site.pages["/hook"] = hanging = Hanging()
    assert failures(service, patience=0) == ["The webhook answered HTTP 404."]
    hanging.released.set()
    assert failures(service) == [None]


def test_a_hanging_address_holds_up_no_briefing(service, site):
    heard, hanging = threading.Event(), Hanging()
    site.pages = {"/hanging": hanging, "/healthy": lambda _: heard.set() or "{}"}
    monitor = monitor_to(service, f"{site.url}/hanging", f"{site.url}/healthy")
    set_schedule(service, monitor.id, "daily", Timing())
    assert run_schedules(service, tomorrow(service), patience=0) == []
    assert heard.wait(LONG)
    assert not any(each.error for each in log_of(service, monitor))
    hanging.released.set()
    run_schedules(service, tomorrow(service))
    assert [each.state for each in kept_briefings(service.store, monitor.id)] == ["sent"]
    assert sorted(site.paths) == ["/hanging", "/healthy"]


def bot_that_refuses(site, word, code):
    """The texts that it has posted."""
    posted = []

    def answer(_):
        body = json.loads(site.visits[-1].body)
        text = body["text"]["content"] if "text" in body else body["content"]["text"]
        if word not in text:
            posted.append(text)
        verdict = code if word in text else 0
        status = 400 if verdict and "content" in body else 200
        return status, {}, json.dumps({"errcode": verdict, "code": verdict})

    site.pages["/bot"] = answer
    return posted


@pytest.mark.parametrize(
    ("kind", "code"), [("dingtalk", 430102), ("dingtalk", 430104), ("feishu", 230028)]
)
def test_only_the_story_that_a_bot_refuses_is_left_out(service, site, kind, code):
    posted = bot_that_refuses(site, "禁语", code)
    monitor = monitor_to(service, f"{site.url}/bot", kind=kind)
    harmless = [f"第{number}段停水" for number in range(29)]
    publish(service, *harmless[:11], "含禁语的一篇", *harmless[11:])
    assert failures(service) == failures(service) == [None]
    assert [sum(title in text for text in posted) for title in harmless] == [1] * 29
    assert all(text.endswith(f"/monitors/{monitor.id}") for text in posted)
    assert "1 条未能列出" in posted[-1]
    (entry,) = log_of(service, monitor)
    assert (entry.sent, "含禁语的一篇" in entry.error, "停水" in entry.error) == (True, True, False)
    assert worded(entry.error, "zh").startswith("机器人拒收")


@pytest.mark.parametrize(
    ("word", "code", "kept", "logged"),
    [
        ("shady.test", 430101, ["城东停水", "/story?", "/monitors/"], "to the originals"),
        ("localhost", 430101, ["城东停水"], "every link"),
        ("供水", 430102, ["1 条", "/monitors/"], "only a count and the link"),
        ("localhost", 430104, ["1 条"], "only a count was"),
    ],
)
def test_a_bot_gets_as_much_as_it_takes(service, site, word, code, kept, logged):
    posted = bot_that_refuses(site, word, code)
    monitor = monitor_to(service, f"{site.url}/bot", kind="dingtalk")
    publish(service, "城东停水", url=f"https://shady.test/{secrets.token_hex(4)}")
    assert failures(service) == [None]
    (text,), (entry,) = posted, log_of(service, monitor)
    assert all(each in text for each in kept)
    assert logged in entry.error
    assert worded(entry.error, "zh").startswith("机器人拒收")


def test_looking_for_the_refused_text_stays_within_the_rate(service, site):
    posted = bot_that_refuses(site, "禁语", 430102)
    monitor_to(service, url := f"{site.url}/bot", kind="dingtalk")
    for _ in range(13):
        deliveries.keep_to_rate(service.store, Webhook(url, "dingtalk"))
    publish(service, *(f"禁语{number}" for number in range(20)))
    assert failures(service) == [None]
    assert len(site.visits) <= 7
    assert ["20 条未能列出" in text for text in posted] == [True]


def test_a_briefing_and_the_test_button_get_past_a_refusal_too(service, site):
    posted = bot_that_refuses(site, "供水", 430102)
    monitor = monitor_to(service)
    service = replace(service, webhook=Webhook(f"{site.url}/bot", "dingtalk"))
    set_schedule(service, monitor.id, "daily", Timing())
    assert run_schedules(service, tomorrow(service)) == []
    assert "only a count" in send_test(service, monitor, "default").error
    assert [text.endswith(f"/monitors/{monitor.id}") for text in posted] == [True, True]


def mails_to(mailbox, recipient):
    return [mail for mail, to in zip(mailbox, mailbox.envelopes, strict=True) if recipient in to]


def test_a_recipient_who_is_put_off_gets_each_mail_later_and_holds_up_no_other(service, mailbox):
    lan, wen = "lan@yunxi.test", "wen@yunxi.test"
    monitor = monitor_to(service, (lan, wen, "gone@yunxi.test"), kind="email")
    mailbox.refusals[wen] = "451 Try again later"
    for title in ("城东停水", "城西停水"):
        publish(service, title)
        assert f"{wen} (451)" in failures(service)[0]
    assert [(each.sent, each.reached) for each in log_of(service, monitor)] == [(False, (lan,))] * 2
    assert (len(mails_to(mailbox, lan)), mails_to(mailbox, wen)) == (2, [])

    mailbox.refusals.clear()
    assert failures(service) == failures(service) == [None]
    early, late = (
        [(mail["message-id"], mail.get_content()) for mail in mails_to(mailbox, each)]
        for each in (lan, wen)
    )
    assert early == late
    assert len(dict(late)) == len(late) == 2
    refused = "The mail server refused gone@yunxi.test (550)."
    assert [(each.sent, each.error) for each in log_of(service, monitor)] == [(True, refused)] * 2


@pytest.mark.parametrize("refusal", ["451 Try again later", "421 Closing"])
def test_a_briefing_and_the_test_button_mind_who_was_put_off(service, mailbox, refusal):
    lan, wen = "lan@yunxi.test", "wen@yunxi.test"
    monitor = monitor_to(service)
    channel = add_channel(service, monitor.id, Address(kind="email", recipients=(lan, wen)))
    set_schedule(service, monitor.id, "daily", Timing())
    mailbox.refusals[wen] = refusal
    (failure,) = run_schedules(service, tomorrow(service))
    assert all(each in worded(failure, "zh") for each in ("暂未接收", wen))
    mailbox.refusals.clear()
    assert run_schedules(service, tomorrow(service)) == []
    assert (len(mails_to(mailbox, lan)), len(mails_to(mailbox, wen))) == (1, 1)
    mailbox.refusals[wen] = refusal
    assert not send_test(service, monitor, channel.id).sent


def test_a_recipient_is_given_up_after_a_week_and_the_log_says_so(service, mailbox, monkeypatch):
    monitor = monitor_to(service, ("lan@yunxi.test", "wen@yunxi.test"), kind="email")
    mailbox.refusals["wen@yunxi.test"] = "452 Mailbox full"
    publish(service, "城东停水")
    failures(service)
    monkeypatch.setattr(deliveries, "RETRIED_FOR", timedelta(0))
    assert failures(service) == [None]
    (entry,) = log_of(service, monitor)
    assert (entry.sent, "452" in entry.error, len(mailbox)) == (False, True, 1)


def test_a_stored_alert_waits_for_the_quiet_hours(service, site):
    monitor = monitor_to(service, f"{site.url}/hook")
    monitors.change_monitor(
        service, monitor.id, alerts=Alerts(quiet_from="22:00", quiet_until="07:00")
    )
    publish(service, "城东停水")
    for hour, asked in ((21, 1), (23, 1), (8, 2)):
        failures(service, now=tomorrow(service).replace(hour=hour))
        assert len(site.visits) == asked


def test_after_a_kill_the_repeat_is_the_same_and_later_news_has_another_id(
    service, site, engine_url
):
    site.pages["/hook"] = hanging = Hanging()
    monitor_to(service, f"{site.url}/hook")
    publish(service, "城东停水")
    settings = {
        "ES_URL": engine_url,
        "INDEX": service.store.prefix,
        "PRIVATE_ADDRESSES": site.place,
    }
    environment = os.environ | {f"TINGCHAO_{name}": value for name, value in settings.items()}
    command = [sys.executable, "-m", "tingchao", "monitor", "check"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as check:
        hanging.asked.wait(LONG)
        check.kill()
    hanging.released.set()
    publish(service, "城西停水")
    lease = f"alerts-to-{deliveries.digest_of(f'{site.url}/hook')[:16]}-lease"
    SharedValue(service.store, lease).update(lambda held: held | {"expires": 0})  # Saves the wait.

    assert failures(service) == failures(service) == [None]
    killed, repeat, later = site.visits
    assert killed.body == repeat.body
    assert [titles_in(repeat), titles_in(later)] == [["城东停水"], ["城西停水"]]
    assert json.loads(repeat.body)["delivery_id"] != json.loads(later.body)["delivery_id"]


def test_an_alert_about_sources_is_repeated_as_it_was(service, site):
    def fail(name):
        for _ in range(3):
            failure = SourceFailed("folder", "It is gone.")
            note_look(service.store, Source.new("folder", name), Haul(), failure)

    webhook, site.pages["/hook"] = Webhook(f"{site.url}/hook"), lambda _: None
    fail("/first")
    with pytest.raises(DeliveryFailed):
        alert_of_sources(service, webhook)
    fail("/second")
    site.pages["/hook"] = "{}"
    for _ in range(3):
        alert_of_sources(service, webhook)
    unanswered, repeat, later = (json.loads(visit.body) for visit in site.visits)
    assert unanswered == repeat
    assert [each["name"] for each in later["sources"]] == ["/second"]
    assert (later["delivery_id"] != repeat["delivery_id"], later["link"][-8:]) == (True, "/sources")
