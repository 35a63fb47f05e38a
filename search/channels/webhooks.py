"""Posting a message as plain JSON, or to a WeCom, DingTalk or Feishu group bot."""

import base64
import hmac
import time
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlencode

import orjson

from engine.connection import Json
from engine.outbound import AllowList, Answer, Client, RequestFailed, Target
from search.channels.bodies import bodies_of
from search.channels.message import DeliveryFailed, Message, OutOfReach

Format = Literal["json", "wecom", "dingtalk", "feishu"]

# WeCom's limit for a text message; the other two bots allow about 20 KB.
MAX_TEXT_BYTES = 2_048
TIMEOUT = 15.0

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
            for body in bodies_of(message.payload):
                self._post(self.url, body)
            return
        if self.format == "feishu":
            time.sleep(_FEISHU_PAUSE)
        self._check_bot_answer(self._post(*self._bot_request(message)))

    def _post(self, url: str, body: Json) -> Answer:
        try:
            answer = self.client.post(url, body)
        except RequestFailed as error:
            raise OutOfReach(str(error)) from None
        if not 200 <= answer.status < 300:
            raise DeliveryFailed(f"The webhook answered HTTP {answer.status}.")
        return answer

    def _bot_request(self, message: Message) -> tuple[str, Json]:
        text = message.text(MAX_TEXT_BYTES)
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

    def _check_bot_answer(self, answer: Answer) -> None:
        # A bot that refuses a message still answers 200.
        code_name, text_name = ("code", "msg") if self.format == "feishu" else ("errcode", "errmsg")
        try:
            verdict = orjson.loads(answer.body)
            code = verdict[code_name]
        except (ValueError, TypeError, KeyError):
            raise DeliveryFailed(f"The webhook does not answer like a {self.format} bot.") from None
        if code != 0:
            reason = f"{code}: {verdict.get(text_name)}"[:_MAX_REASON_CHARS]
            raise DeliveryFailed(f"The bot refused the message ({reason}).")


def _signed(key: str, message: str) -> str:
    return base64.b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()
