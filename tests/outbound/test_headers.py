"""Users' text stays text in the headers of mail, of answers and of outbound requests."""

import re
from dataclasses import replace
from email.header import decode_header, make_header
from urllib.parse import quote, unquote, urlsplit

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from outbound import AllowList, Client
from outbound.channels.mail import Mail
from outbound.channels.message import Attachment, Message
from workbench.downloads import disposition

ENCODED_BREAK = "=?utf-8?q?x=0D=0AReply-To:_z=40yunxi.test=0D=0AX:?="
PIECES = (
    *(ENCODED_BREAK, "=?utf-8?b?DQpCY2M6IHo=?=", "=?", "?=", "aaaaaaaaaa ", "云溪供水", "🌊"),
    *("\r\nBcc: z@yunxi.test", "\r\n\r\n", "%0d%0a", *"\r\n\v\f\x1c\x85\u2028\u2029\0\x1b\t"),
    *" \"'\\;,/?#<>%*=",
)
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)
MAIL_HEADERS = {"From", "To", "Subject", "Date", "Message-ID", "Auto-Submitted"}
MAIL_HEADERS |= {"MIME-Version", "Content-Type"}


@settings(max_examples=60)
@given(text=texts)
@example(text="aaaaaaaaaa " * 4 + f"{ENCODED_BREAK} b c")
def test_a_title_and_a_files_name_arrive_as_written(mailbox, text):
    name = f"简报{text}.docx"
    message = Message(text, (), {}, (Attachment(name, "application/zip", b"PK"),))
    recipients = tuple(f"o'reader+{n}@yunxi.test" for n in range(9))

    Mail(mailbox.server, recipients).send(message)

    mail = mailbox.pop()
    (attached,) = mail.iter_attachments()
    assert sorted(mail.keys()) == sorted(MAIL_HEADERS)
    assert mail["subject"] == message.heading
    assert tuple(each.addr_spec for each in mail["to"].addresses) == recipients
    assert attached.get_filename() == " ".join(name.split())
    assert (len(attached.keys()), attached.get_content()) == (4, b"PK")


@pytest.mark.parametrize(
    "name", ["听潮", "Desk", "Lan, He", f"值班 {ENCODED_BREAK}", "a\r\nBcc: z"]
)
def test_the_senders_name_arrives_as_written(mailbox, name):
    server = replace(mailbox.server, sender=f'"{name}" <desk@yunxi.test>\r\n')

    Mail(server, ("lan@yunxi.test",)).send(Message("供水", (), {}))

    sent = dict(mailbox.pop().raw_items())
    assert sent.keys() == MAIL_HEADERS | {"Content-Transfer-Encoding"}
    sender = str(make_header(decode_header(sent["From"])))
    assert sender == f"{' '.join(name.split())} <desk@yunxi.test>"


@given(name=texts)
def test_a_downloads_name_is_one_parameter(name):
    header = disposition(name, "plain.csv")
    whole = re.fullmatch(
        r"""attachment; filename="plain.csv"; filename\*=UTF-8''([\w%.~-]+)""", header
    )
    assert whole
    assert unquote(whole[1]) == name


@settings(max_examples=25)
@given(text=texts)
def test_a_redirect_stays_on_the_site_and_sets_no_cookie(client, text):
    asked = {"next": f"/{text}", "lang": text, "q": text}
    for path in ("/signin", "/"):
        answer = client.get(path, params=asked, follow_redirects=False)
        assert re.fullmatch(r"/(?![/\\])[!-~]*", answer.headers["location"])
        assert "set-cookie" not in answer.headers


@settings(max_examples=25)
@given(text=texts.filter(lambda text: not {*"/\n%"} & {*text}))
@example(text="a?b#c")
def test_an_id_in_a_redirect_stays_one_segment(client, text):
    monitor = f"/monitors/{quote(text, safe='')}"
    answer = client.post(f"{monitor}/channels/0/remove", follow_redirects=False)
    assert urlsplit(answer.headers["location"]).path == f"{monitor}/alerts"


@settings(max_examples=40)
@given(text=texts)
def test_an_address_adds_no_header_to_a_request(hook, text):
    place = urlsplit(hook.url).netloc
    Client(AllowList.parse(place)).post(f"http://{quote(text, safe='')}@{place}/{text}?{text}", {})
    assert sorted(map(str.title, hook.last_headers.keys())) == [
        *("Accept-Encoding", "Authorization", "Content-Length", "Content-Type", "Host"),
        "User-Agent",
    ]
