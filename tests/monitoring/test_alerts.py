"""`tingchao monitor check`, against a webhook on loopback."""

import base64
import hmac
import secrets
from concurrent.futures import ThreadPoolExecutor

import orjson
import pytest

from engine.jobs import JobFailed
from engine.records import Records
from engine.state import SharedValue
from indexer.writing.writer import write_articles
from monitoring import alerts, monitors
from monitoring.plans import Plan
from outbound.channels import webhooks
from outbound.channels.webhooks import Webhook
from search.service import Service
from tests.searching import story
from tingchao.jobs import alert
from tingchao.wiring import note_address


@pytest.fixture(scope="module")
def store(new_store):
    return new_store()


@pytest.fixture
def check(tingchao, store, hook):
    tingchao("monitor", "add", "供水", "云溪")
    title = '<at user_id="all">停水\x1b[2J'
    write_articles(store, story(secrets.token_hex(4), 2, title=title, source="云溪日报"))
    yield lambda **settings: tingchao("monitor", "check", webhook_url=hook.url, **settings)
    for monitor in monitors.list_monitors(Service(store)):
        monitors.delete_monitor(Service(store), monitor.id)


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


@pytest.mark.slow
def test_a_query_that_comes_to_be_read_more_widely_alerts_no_old_story(new_store, hook):
    service = Service(store := new_store())
    monitor = monitors.create_monitor(service, Plan(name="供水", q='"停水、断水"'))
    write_articles(store, story("old", words="云溪停水"))
    alerts.deliver_alerts(service, Webhook(hook.url))
    # As an upgrade does: the same marks, and another reading.
    Records(store, monitors.Monitor).update(
        monitor.id, lambda saved: saved.but(plan=Plan(name="供水", q="停水、断水"))
    )
    write_articles(store, [*story("old", 2, "云溪停水")[1:], *story("new", words="北岭断水")])
    alerts.deliver_alerts(service, Webhook(hook.url))
    ((_, message),) = hook.received
    assert [each["id"][:3] for each in message["stories"]] == ["new"]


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
    for broken in monitors.list_monitors(service):
        with_fault = broken.plan.model_copy(update={"q": "(云溪"})
        monitors._monitors(service).put(broken.model_copy(update={"plan": with_fault}))
        hook.received.clear()
        with pytest.raises(JobFailed, match=broken.plan.name):
            alert(service, Webhook(hook.url), lambda *_: None)
        assert [message["monitor"]["id"] != broken.id for _, message in hook.received] == [True]
        monitors._monitors(service).put(broken)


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
    monkeypatch.setattr(webhooks, "MAX_BODY_BYTES", 5_000)
    write_articles(store, [story(f"many{seed}")[0] for seed in range(12)])
    accepted, hook.answer = hook.answer, (500, {})
    assert check().exit_code == 1
    hook.answer, (_, refused) = accepted, hook.received.pop()
    assert check().exit_code == check().exit_code == 0
    sent = [body for _, body in hook.received]
    ids = [each["id"] for body in sent for each in body["stories"]]
    assert len(ids) == len(set(ids)) == 13
    assert len({body["delivery_id"] for body in sent}) == len(sent) > 1
    assert refused == sent[0]
    assert all(body["new_stories"] == len(body["stories"]) for body in sent)
    assert max(len(orjson.dumps(body)) for body in sent) <= 5_000


def test_spikes_are_in_the_first_body_only(monkeypatch):
    monkeypatch.setattr(webhooks, "MAX_BODY_BYTES", 1)
    payload = {"new_stories": 3, "stories": [1, 2, 3], "surges": [4], "volume": 5}
    told = [tuple(body.values())[:4] for body in webhooks.bodies_of(payload | {"delivery_id": "a"})]
    assert told == [(1, [1], [4], 5), (1, [2], [], None), (1, [3], [], None)]


@pytest.mark.parametrize(
    ("style", "limit"), [("wecom", 2_048), ("dingtalk", 20_000), ("feishu", 20_000)]
)
def test_a_bots_message_fills_its_limit_links_to_the_monitor_and_calls_nobody(
    check, hook, store, style, limit
):
    write_articles(store, [story(f"{style}{seed}", title='长"' * 40)[0] for seed in range(90)])
    check(webhook_format=style, webhook_secret="SEC1")
    ((_, message),) = hook.received
    text = message["content"]["text"] if style == "feishu" else message["text"]["content"]
    assert text.startswith("【听潮】供水：91 条新内容\n1. ＜at")
    assert limit - 500 < len(text.encode() if style == "wecom" else orjson.dumps(message)) <= limit
    (monitor,) = monitors.list_monitors(Service(store))
    link = f"http://localhost:8000/monitors/{monitor.id}"
    assert text.endswith(f"另有 {91 - text.count('/story?id=')} 条\n查看全部：{link}")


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


def test_a_check_links_to_the_address_of_the_service(check, hook, store):
    note_address(Service(store, public_url="http://desk.test:8123"))
    check()
    write_articles(store, story("elsewhere"))
    check(public_url="https://proxy.test")
    SharedValue(store, "address").update(lambda _: {})
    sites = [message["link"].partition("/monitors/")[0] for _, message in hook.received]
    assert sites == ["http://desk.test:8123", "https://proxy.test"]
