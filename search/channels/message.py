"""What is sent, whatever the channel."""

import re
from dataclasses import dataclass, field
from typing import Protocol
from urllib.parse import quote

from engine.connection import Json

_MAX_LINK_BYTES = 500
# Bots read `<at ...>` and `@name` in a text as orders to call people.
_INERT = str.maketrans("<>@", "＜＞＠")
_ENDS_A_LINK = re.compile(r'[\s<>"\x00-\x1f]')


class DeliveryFailed(Exception):
    """The message never holds the URL, which is itself a secret."""


class OutOfReach(DeliveryFailed):
    """Another message would only wait as long."""


@dataclass(frozen=True)
class Entry:
    text: str
    links: tuple[str | None, ...] = ()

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

    @property
    def heading(self) -> str:
        return _line(f"【听潮】{self.title}")

    def text(self, max_bytes: int) -> str:
        """As many entries as fit, and a count of the others."""
        text = self.heading
        for listed, entry in enumerate(self.entries):
            lines = "\n" + "\n".join(entry.lines())
            remainder = f"\n……另有 {len(self.entries) - listed} 条"
            if len((text + lines + remainder).encode()) > max_bytes:
                return text + remainder
            text += lines
        return text


class Sender(Protocol):
    @property
    def label(self) -> str:
        """Fit to show: it holds no secret."""

    @property
    def rate(self) -> tuple[str, int] | None:
        """What is limited, and to how many messages a minute."""

    def send(self, message: Message) -> str | None:
        """Raises `DeliveryFailed`. Returns a remark if the message reached only some."""


def _line(text: str) -> str:
    return " ".join(text.split()).translate(_INERT)
