"""What a user asks of a subscription, how far it has been read, and when it is due. No I/O."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Annotated
from urllib.parse import unquote

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from outbound.addresses import MAX_URL_CHARS, Target

MAX_NAME_CHARS = 200
# Less than a name that was cut short still has of it.
_PATH_CHARS_SOUGHT = 40
_LONGEST_BACK_OFF = timedelta(hours=6)
_LONGEST_HOLD = timedelta(days=1)
_QUERY_VALUE = re.compile(r"([^=&]*=)?[^&]+")

Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_NAME_CHARS)]
Url = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_URL_CHARS)]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: Name = Field(default="", description="Its articles' source. Empty: the feed's title.")
    category: Name = Field(default="", description="Given to its articles.")
    minutes: int = Field(default=15, ge=1, le=1440, description="Between polls.")
    full_text: bool = Field(default=False, description="Fetch the page behind a summary.")
    paused: bool = False

    @property
    def for_articles(self) -> "Options":
        """Only those that show in its articles."""
        return Options(name=self.name, category=self.category, full_text=self.full_text)


class Changes(Options):
    url: Url = Field(default="", description="A new address. Empty, or as it is shown: no change.")


class Subscription(Options):
    url: Url

    @property
    def place(self) -> str:
        """The same however the address is spelled. Never to be shown."""
        target = Target.of(self.url)
        return f"{target.scheme}://{target.credentials or ''}@{target.authority}{target.path}"

    @property
    def site(self) -> str:
        """All that viewers see of the address. Any other part may be a secret."""
        target = Target.of(self.url)
        return f"{target.scheme}://{target.authority}"

    @property
    def outline(self) -> str:
        """For those who keep the sources: with the path, and the query without its values."""
        path, mark, query = Target.of(self.url).path.partition("?")
        return self.site + path + mark + _QUERY_VALUE.sub(r"\1***", query)

    def without_address(self, text: str) -> str:
        """The text with the host alone wherever it quotes the address."""
        target = Target.of(self.url)
        if target.host not in text.lower():
            return text
        path = target.path.partition("?")[0].removeprefix("/")
        paths = "|".join(re.escape(each[:_PATH_CHARS_SOUGHT]) for each in (path, unquote(path)))
        quoted = rf"(https?://([^/\s]*@)?)?\[?{re.escape(target.host)}\]?(:\d+)?[/?]({paths})\S*"
        return re.sub(quoted, target.authority, text, flags=re.I)

    def minutes_after(self, halvings: int) -> int:
        return max(self.minutes >> halvings, 1)

    def pause_after(self, failures: int, halvings: int = 0) -> timedelta:
        """A first failure costs no delay. Each further one doubles it."""
        usual = timedelta(minutes=self.minutes_after(halvings))
        return max(usual, min(usual * (1 << min(max(failures - 1, 0), 10)), _LONGEST_BACK_OFF))


class Position(BaseModel):
    """What the last poll saw."""

    model_config = ConfigDict(frozen=True)

    conditions: dict[str, str] = Field(default={}, description="Headers of the next request.")
    seen: dict[str, str] = Field(default={}, description="Each item's digest, by its id's.")
    ids: dict[str, str] = Field(default={}, description="Its article's id, by each item's digest.")
    options: Options | None = Field(default=None, description="Those that its articles bear.")
    tries: dict[str, int] = Field(default={}, description="For pages that are still wanted.")

    def shares_none_of(self, versions: Mapping[str, str], ids: Mapping[str, str]) -> bool:
        """Whether it saw items, and none of a later poll's. Those come as in `seen` and `ids`."""
        if not (versions and any(self.seen.values())):
            return False
        if not self.ids:  # Format 2 kept none.
            return self.seen.keys().isdisjoint(versions)
        articles = set(filter(None, ids.values()))
        return self.ids.keys().isdisjoint(ids) and articles.isdisjoint(self.ids.values())


def retry_at(header: str, now: datetime) -> datetime | None:
    """The moment that a Retry-After names, in seconds or as a date."""
    with suppress(ValueError, TypeError, OverflowError):
        is_seconds = header.strip().isdecimal()
        wait = timedelta(seconds=int(header)) if is_seconds else parsedate_to_datetime(header) - now
        return now + min(wait, _LONGEST_HOLD)
    return None
