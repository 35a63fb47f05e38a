"""What a user asks of a subscription, how far it has been read, and when it is due. No I/O."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from engine.outbound.addresses import MAX_URL_CHARS

MAX_NAME_CHARS = 200
_LONGEST_BACK_OFF = timedelta(hours=6)
_LONGEST_HOLD = timedelta(days=1)
_SECRET = re.compile(
    r"(?<=://)[^/?#]*(?=@)|([?&][\w-]*(?:key|code|token|secret|sign|auth|pass)[\w-]*=)[^&#]*", re.I
)

Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_NAME_CHARS)]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: Name = Field(default="", description="Its articles' source. Empty: the feed's title.")
    category: Name = Field(default="", description="Given to its articles.")
    minutes: int = Field(default=15, ge=1, le=1440, description="Between polls.")
    full_text: bool = Field(default=False, description="Fetch the page behind a summary.")
    paused: bool = False


class Subscription(Options):
    url: Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_URL_CHARS)]

    def without_secrets(self) -> Self:
        hidden = _SECRET.sub(lambda secret: f"{secret[1] or ''}***", self.url)
        return self.model_copy(update={"url": hidden})

    def pause_after(self, failures: int) -> timedelta:
        """A first failure costs no delay. Each further one doubles it."""
        usual = timedelta(minutes=self.minutes)
        return max(usual, min(usual * (1 << min(max(failures - 1, 0), 10)), _LONGEST_BACK_OFF))


class Position(BaseModel):
    """What the last poll saw."""

    model_config = ConfigDict(frozen=True)

    conditions: dict[str, str] = Field(default={}, description="Headers of the next request.")
    seen: dict[str, str] = Field(default={}, description="Each item's digest, by its id's.")
    tries: dict[str, int] = Field(default={}, description="For pages that are still wanted.")


def retry_at(header: str, now: datetime) -> datetime | None:
    """The moment that a Retry-After names, in seconds or as a date."""
    with suppress(ValueError, TypeError, OverflowError):
        is_seconds = header.strip().isdecimal()
        wait = timedelta(seconds=int(header)) if is_seconds else parsedate_to_datetime(header) - now
        return now + min(wait, _LONGEST_HOLD)
    return None
