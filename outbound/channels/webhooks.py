"""Posting a message as plain JSON, or to a WeCom, DingTalk or Feishu group bot."""

import base64
import hmac
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlencode

import orjson

from outbound import AllowList, Answer, Client, RequestFailed, Target
from outbound.channels.message import ContentRefused, DeliveryFailed, Json, Message, OutOfReach
from phrases import say

# Proxies such as nginx refuse more than 1 MiB, and would do so at every later attempt too.
MAX_BODY_BYTES = 1_000_000


def bodies_of(payload: Json) -> Iterator[Json]:
    """Each counts its own stories in `new_stories`. Only the first has the spikes.

    The same message is always split alike, so a part keeps its `delivery_id`.
    """
    stories = payload.get("stories", [])
    if len(stories) < 2 or len(orjson.dumps(payload)) <= MAX_BODY_BYTES:
        yield payload
        return
    half = len(stories) // 2
    yield from bodies_of(_holding(payload, stories[:half], 1))
    yield from bodies_of(_holding(payload, stories[half:], 2) | {"surges": [], "volume": None})


def _holding(payload: Json, stories: list[Json], part: int) -> Json:
    part_id = f"{payload['delivery_id']}.{part}"
    return payload | {"delivery_id": part_id, "new_stories": len(stories), "stories": stories}


Format = Literal["json", "wecom", "dingtalk", "feishu"]

TIMEOUT = 15.0

# WeCom limits the text. The other two allow 20,000 bytes for the whole body, signature and all.
_TEXT_BYTES = {"wecom": 2_048, "dingtalk": 19_800, "feishu": 19_800}
_UNSAFE_LINK = 430101
_CONTENT_REFUSALS = {"dingtalk": (_UNSAFE_LINK, 430102, 430103, 430104), "feishu": (230022, 230028)}
_MESSAGES_A_MINUTE = {"wecom": 20, "dingtalk": 20, "feishu": 100}
# Feishu also allows only five a second.
_FEISHU_PAUSE = 0.2
_MAX_REASON_CHARS = 200
_TRUSTING = Client(AllowList.parse("0.0.0.0/0, ::/0"), TIMEOUT)


@dataclass(frozen=True)
class Webhook:
    url: str = field(repr=False)
    format: Format = "json"
    secret: str | None = field(default=None, repr=False)
    client: Client = field(default=_TRUSTING, repr=False)
    """The default is for the administrator's own address, which may be a private one."""

    @property
    def address(self) -> str:
        return self.url

    @property
    def carries_ids(self) -> bool:
        return self.format == "json"

    @property
    def label(self) -> str:
        try:
            return f"{self.format} {Target.of(self.url).authority}"
        except RequestFailed:
            return self.format

    @property
    def rate(self) -> tuple[str, int] | None:
        limit = _MESSAGES_A_MINUTE.get(self.format)
        return (self.url, limit) if limit else None

    def send(self, message: Message) -> None:
        if self.format == "json":
            named = {"delivery_id": message.id, "link": message.link}
            for body in bodies_of(message.payload | named):
                _check_status(self._post(self.url, body))
            return
        if self.format == "feishu":
            time.sleep(_FEISHU_PAUSE)
        text, listed = message.text(_TEXT_BYTES[self.format])
        self._check_bot_answer(self._post(*self._bot_request(text)), listed)

    def _post(self, url: str, body: Json) -> Answer:
        try:
            return self.client.post(url, body)
        except RequestFailed as error:
            raise OutOfReach(str(error)) from None

    def _bot_request(self, text: str) -> tuple[str, Json]:
        if self.format == "feishu":
            body: Json = {"msg_type": "text", "content": {"text": text}}
            if self.secret:
                seconds = str(int(time.time()))
                body |= {"timestamp": seconds, "sign": _signed(f"{seconds}\n{self.secret}", "")}
            return self.url, body
        url = self.url
        if self.format == "dingtalk" and self.secret:
            millis = int(time.time() * 1000)
            proof = {"timestamp": millis, "sign": _signed(self.secret, f"{millis}\n{self.secret}")}
            url += ("&" if "?" in url else "?") + urlencode(proof)
        return url, {"msgtype": "text", "text": {"content": text}}

    def _check_bot_answer(self, answer: Answer, listed: int) -> None:
        # A bot that refuses a message mostly answers 200 all the same.
        code_name, text_name = ("code", "msg") if self.format == "feishu" else ("errcode", "errmsg")
        try:
            verdict = orjson.loads(answer.body)
            code = verdict[code_name]
        except (ValueError, TypeError, KeyError):
            _check_status(answer)
            raise DeliveryFailed(say("channel_error.not_a_bot", format=self.format)) from None
        reason = f"{code}: {verdict.get(text_name)}"[:_MAX_REASON_CHARS]
        if code in _CONTENT_REFUSALS.get(self.format, ()):
            raise ContentRefused(reason, listed, of_a_link=code == _UNSAFE_LINK)
        _check_status(answer)
        if code != 0:
            raise DeliveryFailed(say("channel_error.bot_refused", reason=reason))


def _check_status(answer: Answer) -> None:
    if not 200 <= answer.status < 300:
        raise DeliveryFailed(say("channel_error.status", status=answer.status))


def _signed(key: str, message: str) -> str:
    return base64.b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()
