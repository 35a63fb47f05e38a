"""A monitor's own channels, against a webhook and a mail server on loopback."""

import secrets

import pytest

from engine.records import Records
from indexer.writing.writer import write_articles
from monitoring import deliveries, monitors
from monitoring.alerts import deliver_alerts
from monitoring.channels import Channel
from outbound import AllowList, Client
from outbound.channels.webhooks import Webhook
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
    for monitor in monitors.list_monitors(Service(store)):
        monitors.delete_monitor(Service(store), monitor.id)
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
        assert [message["new_stories"] for _, message in flaky.received] == [1, 1, 1, 1]
        log = client.get(f"{path}/deliveries").json()["deliveries"]
        assert [each["attempts"] for each in log if each["sent"]] == [1, 3, 1, 1]

        for channel in client.get(f"{path}/channels").json()["channels"]:
            client.delete(f"{path}/channels/{channel['id']}")
        check(client, Webhook(default.url))
        assert [message["new_stories"] for _, message in default.received] == [1]


def test_what_was_sent_just_before_a_crash_is_not_sent_again(client, hook, monkeypatch):
    monitor_with(client, {"kind": "json", "url": hook.url})
    with monkeypatch.context() as patch:
        patch.setattr("monitoring.alerts._Marks.note_told", lambda *_: 1 / 0)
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


def test_the_forms_split_a_typed_list_of_sources_and_keep_a_quoted_name(client, store):
    typed, names = "云溪日报、新华社 “江湾 在线”", ("云溪日报", "新华社", "江湾 在线")
    client.post("/monitors/new", data={"name": "名单", "source": "临浦网", "typed_source": typed})
    (monitor,) = monitors.list_monitors(Service(store))
    assert set(monitor.plan.source) == {"临浦网", *names}
    client.post(page := f"/monitors/{monitor.id}/alerts", data={"only_sources": typed})
    assert monitors.find_monitor(Service(store), monitor.id).alerts.only_sources == names
    assert "云溪日报、新华社、&#34;江湾 在线&#34;" in client.get(page).text


@pytest.mark.parametrize("where", ["plan", "alerts"])
def test_a_saved_name_that_is_a_list_stands_for_itself_and_each_part(client, hook, store, where):
    joint = ["云溪日报、新华社"]
    scope = {"source": joint} if where == "plan" else {"alerts": {"only_sources": joint}}
    client.post("/api/monitors", json={"name": "名单", "q": "云溪"} | scope)
    sources = ["云溪日报", "新华社", *joint]
    write_articles(store, [story(where + each, source=each)[0] for each in (*sources, "临浦网")])
    check(client, Webhook(hook.url), news=False)
    ((_, message),) = hook.received
    assert {each["source"] for each in message["stories"]} == set(sources)
