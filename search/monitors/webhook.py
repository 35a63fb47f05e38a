"""Posting new stories as plain JSON, or to a WeCom, DingTalk or Feishu group bot."""

import base64
import hmac
import time
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlencode

import urllib3

from engine.connection import Json
from search.monitors.saved import Monitor
from search.paging.results import SearchHit

# WeCom's limit for a text message; the other two bots allow about 20 KB.
MAX_TEXT_BYTES = 2_048
_HEADLINE_CHARS = 80
_MAX_LINK_BYTES = 500
_TIMEOUT = 15.0
# Bots read `<at ...>` and `@name` in a text as orders to call people.
_INERT = str.maketrans("<>@", "＜＞＠")


class DeliveryFailed(Exception):
    """The message never holds the URL, which is itself a secret."""


@dataclass(frozen=True)
class Webhook:
    url: str = field(repr=False)
    format: Literal["json", "wecom", "dingtalk", "feishu"] = "json"
    secret: str | None = field(default=None, repr=False)

    def deliver(self, monitor: Monitor, stories: list[SearchHit]) -> None:
        fields = {
            "monitor": {"id": monitor.id, "name": monitor.plan.name},
            "new_stories": len(stories),
            "stories": [story.model_dump(mode="json") for story in stories],
        }
        self.send(fields, _digest(monitor, stories))

    def send(self, fields: Json, text: str) -> None:
        """The JSON webhook gets the fields, and a bot the text."""
        url, message = (self.url, fields) if self.format == "json" else self._for_bot(text)
        try:
            response = urllib3.request(
                "POST", url, json=message, timeout=_TIMEOUT, retries=False, redirect=False
            )
        except urllib3.exceptions.HTTPError as error:
            raise DeliveryFailed(f"the webhook is out of reach ({type(error).__name__})") from None
        if not 200 <= response.status < 300:
            raise DeliveryFailed(f"the webhook answered HTTP {response.status}")
        if self.format != "json":
            self._check_bot_answer(response)

    def _for_bot(self, text: str) -> tuple[str, Json]:
        if self.format == "feishu":
            message: Json = {"msg_type": "text", "content": {"text": text}}
            if self.secret:
                seconds = str(int(time.time()))
                message |= {"timestamp": seconds, "sign": _signed(f"{seconds}\n{self.secret}", "")}
            return self.url, message
        url = self.url
        if self.format == "dingtalk" and self.secret:
            millis = int(time.time() * 1000)
            proof = {"timestamp": millis, "sign": _signed(self.secret, f"{millis}\n{self.secret}")}
            url += ("&" if "?" in url else "?") + urlencode(proof)
        return url, {"msgtype": "text", "text": {"content": text}}

    def _check_bot_answer(self, response: urllib3.BaseHTTPResponse) -> None:
        # A bot that refuses a message still answers 200.
        code_name, text_name = ("code", "msg") if self.format == "feishu" else ("errcode", "errmsg")
        try:
            answer = response.json()
            code = answer[code_name]
        except (ValueError, TypeError, KeyError):
            raise DeliveryFailed(f"the webhook does not answer like a {self.format} bot") from None
        if code != 0:
            raise DeliveryFailed(f"the bot refused the message ({code}: {answer.get(text_name)})")


def _digest(monitor: Monitor, stories: list[SearchHit]) -> str:
    """The most copied first."""
    entries = map(_entry, sorted(stories, key=lambda story: -story.copies))
    return fitted_text(f"【听潮】{monitor.plan.name}：{len(stories)} 条新内容", [*entries])


def _entry(story: SearchHit) -> list[str]:
    headline = (story.title or story.snippet)[:_HEADLINE_CHARS]
    source = (story.source or "来源不详")[:_HEADLINE_CHARS]
    link = story.url or ""
    is_fit = link.startswith(("http://", "https://")) and len(link.encode()) <= _MAX_LINK_BYTES
    return [f"{headline}（{source}，{story.copies} 篇）", *([link] if is_fit else [])]


def fitted_text(heading: str, entries: list[list[str]]) -> str:
    """As many entries, each of a few lines, as fit in one message of a bot."""
    text = _line(heading)
    for listed, lines in enumerate(entries):
        entry = f"\n{listed + 1}. " + "\n".join(map(_line, lines))
        remainder = f"\n……另有 {len(entries) - listed} 条"
        if len((text + entry + remainder).encode()) > MAX_TEXT_BYTES:
            return text + remainder
        text += entry
    return text


def _line(text: str) -> str:
    return " ".join(text.split()).translate(_INERT)


def _signed(key: str, message: str) -> str:
    return base64.b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()
