"""`tingchao monitor check`, against a webhook on loopback."""

import base64
import hmac
import secrets
from concurrent.futures import ThreadPoolExecutor

import orjson
import pytest

from engine.jobs import JobFailed
from indexer.writer import write_articles
from search.channels import bodies
from search.channels.webhooks import Webhook
from search.monitors import alerts, saved
from search.service import Service
from tests.searching import story
from tingchao.jobs import alert


@pytest.fixture(scope="module")
def store(new_store):
    return new_store()


@pytest.fixture
def check(tingchao, store, hook):
    tingchao("monitor", "add", "供水", "云溪")
    title = '<at user_id="all">停水\x1b[2J'
    write_articles(store, story(secrets.token_hex(4), 2, title=title, source="云溪日报"))
    yield lambda **settings: tingchao("monitor", "check", webhook_url=hook.url, **settings)
    for monitor in saved.list_monitors(Service(store)):
        saved.delete_monitor(Service(store), monitor.id)


def signature(key, message):
    return base64.b64encode(hmac.new(key.encode(), message.encode(), "sha256").digest()).decode()


def test_new_stories_are_printed_and_posted_once(check, hook):
    printed = check().stdout
    assert "供水: 1 new" in printed
    assert "\x1b" not in printed
    assert check().stdout == ""
    ((_, message),) = hook.received
    assert (message["monitor"]["name"], message["stories"][0]["copies"]) == ("供水", 2)


def test_printing_does_not_use_up_the_alert_nor_the_alert_the_printing(
    check, tingchao, hook, store
):
    service = Service(store)
    alert(service, None, lambda *_: None)
    assert "供水: 1 new" in tingchao("monitor", "check").stdout
    write_articles(store, story("b"))
    alert(service, Webhook(hook.url), lambda *_: None)
    assert "供水: 1 new" in check().stdout
    assert [message["new_stories"] for _, message in hook.received] == [2]


def test_cron_and_services_at_once_deliver_each_story_once(check, hook, store):
    def deliver(_):
        return list(alerts.check_monitors(Service(store), Webhook(hook.url)))

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(deliver, range(3)))
    assert len(hook.received) == 1


def test_one_failing_monitor_stops_no_other(check, tingchao, hook, store):
    service = Service(store)
    tingchao("monitor", "add", "交通", "大桥")
    write_articles(store, story("bridge", words="大桥"))
    for broken in saved.list_monitors(service):
        with_fault = broken.plan.model_copy(update={"q": "(云溪"})
        saved._monitors(service).put(broken.model_copy(update={"plan": with_fault}))
        hook.received.clear()
        with pytest.raises(JobFailed, match=broken.plan.name):
            alert(service, Webhook(hook.url), lambda *_: None)
        assert [message["monitor"]["id"] != broken.id for _, message in hook.received] == [True]
        saved._monitors(service).put(broken)


@pytest.mark.parametrize(
    ("style", "refusal"),
    [("json", (500, {})), ("wecom", (200, {"errcode": 45009})), ("feishu", (200, {"code": 9499}))],
)
def test_a_failed_delivery_is_tried_again(check, hook, style, refusal):
    accepted, hook.answer = hook.answer, refusal
    failed = check(webhook_format=style)
    assert failed.exit_code == 1
    assert "hush" not in failed.output
    hook.answer = accepted
    assert check(webhook_format=style).exit_code == check(webhook_format=style).exit_code == 0
    assert len(hook.received) == 2
    assert hook.received[0] == hook.received[1]


def test_many_stories_go_in_several_bodies_and_a_refusal_loses_none(
    check, hook, store, monkeypatch
):
    monkeypatch.setattr(bodies, "MAX_BODY_BYTES", 5_000)
    write_articles(store, [story(f"many{seed}")[0] for seed in range(12)])
    accepted, hook.answer = hook.answer, (500, {})
    assert check().exit_code == 1
    hook.answer = accepted
    hook.received.clear()
    assert check().exit_code == check().exit_code == 0
    sent = [body for _, body in hook.received]
    ids = [each["id"] for body in sent for each in body["stories"]]
    assert len(ids) == len(set(ids)) == 13
    assert all(body["new_stories"] == len(body["stories"]) for body in sent)
    assert max(len(orjson.dumps(body)) for body in sent) <= 5_000


def test_spikes_are_in_the_first_body_only(monkeypatch):
    monkeypatch.setattr(bodies, "MAX_BODY_BYTES", 1)
    payload = {"new_stories": 3, "stories": [1, 2, 3], "surges": [4], "volume": 5}
    told = [tuple(body.values()) for body in bodies.bodies_of(payload)]
    assert told == [(1, [1], [4], 5), (1, [2], [], None), (1, [3], [], None)]


def test_a_wecom_message_fits_its_limit_and_calls_nobody(check, hook, store):
    write_articles(store, [story(seed)[0] for seed in range(40)])
    check(webhook_format="wecom")
    ((_, message),) = hook.received
    text = message["text"]["content"]
    assert message["msgtype"] == "text"
    assert text.startswith("【听潮】供水：41 条新内容\n1. ＜at")
    assert len(text.encode()) <= 2_048
    assert text.endswith(f"另有 {41 - text.count('/story?id=')} 条")


def test_a_dingtalk_message_is_signed_in_the_address(check, hook):
    check(webhook_format="dingtalk", webhook_secret="SEC1")
    ((query, message),) = hook.received
    (millis,) = query["timestamp"]
    assert (query["key"], len(millis), message["msgtype"]) == (["hush"], 13, "text")
    assert query["sign"] == [signature("SEC1", f"{millis}\nSEC1")]


def test_a_feishu_message_is_signed_in_the_body(check, hook):
    check(webhook_format="feishu", webhook_secret="SEC1")
    ((_, message),) = hook.received
    assert (message["msg_type"], len(message["timestamp"])) == ("text", 10)
    assert message["sign"] == signature(f"{message['timestamp']}\nSEC1", "")
    assert "云溪日报，2 篇" in message["content"]["text"]
