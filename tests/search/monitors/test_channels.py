"""A monitor's own channels, against a webhook and a mail server on loopback."""

import secrets
from contextlib import suppress

import pytest

from engine.outbound import AllowList, Client
from engine.records import Records
from indexer.writer import write_articles
from search.channels.message import OutOfReach
from search.channels.outages import Outages
from search.channels.webhooks import Webhook
from search.monitors import deliveries, saved
from search.monitors.alerts import deliver_alerts
from search.monitors.channels import Channel
from search.service import Service
from tests.hooks import open_hook
from tests.searching import story
from tests.stored import documents_in


@pytest.fixture(scope="module")
def store(new_store):
    return new_store()


@pytest.fixture
def client(client_of, store, mailbox):
    outbound = Client(AllowList.parse("127.0.0.1"))
    yield client_of(store, outbound=outbound, mail_server=mailbox.server)
    for monitor in saved.list_monitors(Service(store)):
        saved.delete_monitor(Service(store), monitor.id)
    assert not documents_in(store, "channels")


def monitor_with(client, *addresses, name="供水"):
    path = (
        "/api/monitors/"
        + client.post("/api/monitors", json={"name": name, "q": "云溪"}).json()["id"]
    )
    for address in addresses:
        assert client.post(f"{path}/channels", json=address).status_code == 201
    return path


def check(client, default=None, news=True):
    service = client.app.state.service
    if news:
        write_articles(service.store, story(secrets.token_hex(4), title="城东停水"))
    return list(deliver_alerts(service, default))


def test_a_channel_that_fails_neither_holds_up_nor_repeats_another(client, hook):
    with open_hook() as flaky, open_hook() as default:
        path = monitor_with(client, *({"kind": "json", "url": each.url} for each in (flaky, hook)))
        accepted, flaky.answer = flaky.answer, (500, {})
        for _ in range(2):
            assert "500" in str(check(client, Webhook(default.url))[0].failure)
        flaky.answer = accepted
        check(client, Webhook(default.url), news=False)
        assert [message["new_stories"] for _, message in hook.received] == [1, 1]
        assert [message["new_stories"] for _, message in flaky.received] == [1, 2, 2]
        log = client.get(f"{path}/deliveries").json()["deliveries"]
        assert [(each["sent"], each["attempts"]) for each in log] == [
            (True, 3),
            (True, 1),
            (True, 1),
        ]

        for channel in client.get(f"{path}/channels").json()["channels"]:
            client.delete(f"{path}/channels/{channel['id']}")
        check(client, Webhook(default.url))
        assert [message["new_stories"] for _, message in default.received] == [1]


def test_what_was_sent_just_before_a_crash_is_not_sent_again(client, hook, monkeypatch):
    monitor_with(client, {"kind": "json", "url": hook.url})
    with monkeypatch.context() as patch:
        patch.setattr("search.monitors.alerts.advance_channel", lambda *_: 1 / 0)
        check(client)
    check(client)
    check(client, news=False)
    assert [message["new_stories"] for _, message in hook.received] == [1, 1]


def test_marks_that_a_restore_put_back_catch_up_in_one_check(client, hook, store):
    monitor_with(client, {"kind": "json", "url": hook.url})
    backed_up = list((records := Records(store, Channel)).find())
    for _ in range(2):
        check(client)
    records.put(*backed_up)
    check(client)
    assert [message["new_stories"] for _, message in hook.received] == [1, 1, 1]


def test_a_channel_that_replaces_a_failing_one_is_told_what_waited(client, hook):
    with open_hook() as wrong:
        path = monitor_with(client, {"kind": "json", "url": wrong.url})
        check(client)
        wrong.answer = (404, {})
        check(client)
    (channel,) = client.get(f"{path}/channels").json()["channels"]
    client.delete(f"{path}/channels/{channel['id']}")
    client.post(f"{path}/channels", json={"kind": "json", "url": hook.url})
    check(client, news=False)
    assert [message["new_stories"] for _, message in hook.received] == [1]


def test_an_address_that_hangs_holds_up_no_other_until_several_on_its_host_do():
    outages, tried = Outages(), []
    for key in "aabcd":
        with suppress(OutOfReach), outages.minding(Webhook(f"https://bots.test/{key}")):
            tried.append(key)
            raise OutOfReach
    assert tried == ["a", "b", "c"]


def test_monitors_share_a_bots_rate_and_take_turns(client, hook, store, monkeypatch):
    bot = Webhook(hook.url, "wecom")
    for _ in range(18):
        deliveries.keep_to_rate(store, bot)
    for name in "甲乙丙":
        monitor_with(client, {"kind": "wecom", "url": hook.url}, name=name)
    assert [each.wait > 0 for each in check(client)] == [False, False, True]
    monkeypatch.setattr(deliveries, "_RATE_SECONDS", 0)
    check(client)
    headings = [message["text"]["content"][4:8] for _, message in hook.received]
    assert headings[:3] == ["甲：1 ", "乙：1 ", "丙：2 "]


def test_a_mail_reaches_the_recipients_that_exist_once(client, mailbox):
    recipients = ["lan@yunxi.test", "gone@yunxi.test"]
    path = monitor_with(client, {"kind": "email", "recipients": recipients}, name="供水\r\nBcc: x")
    check(client)
    check(client, news=False)
    (mail,) = mailbox
    assert (mail["subject"], mail["bcc"]) == ("【听潮】供水 Bcc: x：1 条新内容", None)
    assert "1. 城东停水" in mail.get_content()
    assert "gone@yunxi.test" in client.get(f"{path}/deliveries").json()["deliveries"][0]["error"]


def test_secrets_are_never_shown_again(client, hook, caplog):
    path = monitor_with(client, {"kind": "dingtalk", "url": hook.url, "secret": "SEChush"})
    (channel,) = client.get(f"{path}/channels").json()["channels"]
    hook.answer = (200, {"errcode": 310000, "errmsg": "sign not match"})
    tested = client.post(f"{path}/channels/{channel['id']}/test")
    assert "sign not match" in tested.json()["error"]
    pages = [path, f"{path}/channels", f"{path}/deliveries", f"{path[4:]}/alerts", "/api/audit"]
    assert "hush" not in tested.text + caplog.text + "".join(client.get(p).text for p in pages)


def test_a_typed_address_passes_the_guard_when_saved_and_when_used(client, client_of, store, hook):
    address = {"kind": "json", "url": hook.url}
    path, guarded = monitor_with(client, address), client_of(store)
    assert "private address" in guarded.post(f"{path}/channels", json=address).text
    assert "private address" in str(check(guarded)[0].failure)
    assert hook.received == []


@pytest.mark.parametrize("recipients", [[], ["lan"], ["lan@yunxi.test\nBcc: x@yunxi.test"]])
def test_bad_recipients_are_refused(client, recipients):
    address = {"kind": "email", "recipients": recipients}
    assert client.post(f"{monitor_with(client)}/channels", json=address).status_code == 400
