"""What is sent, whatever the channel."""

import re
import secrets
from dataclasses import dataclass, field
from typing import Any, Protocol
from urllib.parse import quote

import orjson

from phrases import say, translate

_MAX_LINK_BYTES = 500
# Bots read `<at ...>` and `@name` in a text as orders to call people.
_INERT = str.maketrans("<>@", "＜＞＠")
_ENDS_A_LINK = re.compile(r'[\s<>"\x00-\x1f]')

Json = dict[str, Any]


class DeliveryFailed(Exception):
    """The message never holds the URL, which is itself a secret."""


class OutOfReach(DeliveryFailed):
    """Another message would only wait as long."""


class ContentRefused(DeliveryFailed):
    """The bot will never take this text, which listed so many of the message's entries."""

    def __init__(self, reason: str, listed: int, of_a_link: bool) -> None:
        super().__init__(say("channel_error.bot_refused", reason=reason))
        self.reason, self.listed, self.of_a_link = reason, listed, of_a_link


class PutOff(DeliveryFailed):
    """The mail server cannot take it for some recipients now. Those in `reached` have it."""

    def __init__(self, message: str, reached: tuple[str, ...]) -> None:
        super().__init__(message)
        self.reached = reached


@dataclass(frozen=True)
class Entry:
    text: str
    links: tuple[str | None, ...] = ()
    """Our own page comes first."""

    def lines(self) -> list[str]:
        links = [each for each in self.links if each and each.startswith(("http://", "https://"))]
        escaped = (_ENDS_A_LINK.sub(lambda sign: quote(sign[0]), each) for each in links)
        return [_line(self.text), *(e for e in escaped if len(e.encode()) <= _MAX_LINK_BYTES)]


@dataclass(frozen=True)
class Attachment:
    name: str
    media_type: str
    content: bytes = field(repr=False)


@dataclass(frozen=True)
class Message:
    title: str
    entries: tuple[Entry, ...]
    """The most pressing first."""
    payload: Json
    """All that a JSON webhook gets."""
    attachments: tuple[Attachment, ...] = ()
    """Only e-mail carries them."""
    link: str = ""
    """The page that has all of it. A text ends with it."""
    id: str = field(default_factory=lambda: secrets.token_hex(16))
    """A repeat has the same, so that a receiver can drop it."""
    reached: tuple[str, ...] = ()
    """The recipients who have it already."""
    unlisted: int = 0
    """Entries that go in other parts of it."""

    @property
    def heading(self) -> str:
        return _line(alert_text("sent.heading", title=self.title))

    def text(self, max_bytes: int) -> tuple[str, int]:
        """As many entries as fit in a JSON string, a count of the others, and the link.

        Also how many it lists.
        """
        text, listed = self.heading, 0
        for entry in self.entries:
            longer = "\n".join([text, *entry.lines()])
            if len(orjson.dumps(longer + self._ending(listed + 1))) > max_bytes:
                break
            text, listed = longer, listed + 1
        return text + self._ending(listed), listed

    def _ending(self, listed: int) -> str:
        others = len(self.entries) + self.unlisted - listed
        count = "\n" + alert_text("sent.others", n=others) if others else ""
        return f"{count}\n{alert_text('sent.see_all', link=self.link)}" if self.link else count


class Sender(Protocol):
    @property
    def address(self) -> str:
        """Tells it from every other, and may hold a secret."""

    @property
    def carries_ids(self) -> bool:
        """Whether its receiver sees a message's id."""

    @property
    def label(self) -> str:
        """Fit to show: it holds no secret."""

    @property
    def rate(self) -> tuple[str, int] | None:
        """What is limited, and to how many messages a minute."""

    def send(self, message: Message) -> str | None:
        """Raises `DeliveryFailed`. Returns a remark if it will never reach some."""


def alert_text(code: str, /, **values: object) -> str:
    """Alerts are sent in Chinese."""
    return translate(code, "zh", **values)


def _line(text: str) -> str:
    return " ".join(text.split()).translate(_INERT)
