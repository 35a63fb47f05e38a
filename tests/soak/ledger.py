"""Invented articles, and what the installation has promised about them.

The copies of a *text* are one story, unless a correction says otherwise. An article's address
names it, whichever way it came in.
"""

import time
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import timedelta
from threading import Lock

from engine.lease import LIFETIME
from tests.searching import NOON, prose

TOWNS = ("云溪", "临浦", "北岭")
FLOOD = 0
"""The text that gets more copies than a story has witnesses."""

_TEXTS_A_WORD = 6
_RECENT = 40
# The mending waits for the lease, which the next victim may take with it.
_SECONDS_TO_MEND = 2 * LIFETIME


def town_of(text):
    return TOWNS[text % len(TOWNS)]


def word_of(text):
    """A keyword that it shares with a few others."""
    return f"w{text // _TEXTS_A_WORD}"


def text_of(url):
    return int(url.split("/")[-2])


@dataclass
class Ledger:
    texts: int = 1
    sent: dict[str, dict] = field(default_factory=dict)
    """The latest version of each article, by address."""
    acknowledged: set[str] = field(default_factory=set)
    corrected: set[int] = field(default_factory=set)
    """Texts whose story an analyst has begun to change. None is changed twice."""
    deleted: set[str] = field(default_factory=set)
    split: set[str] = field(default_factory=set)
    merged: dict[int, int] = field(default_factory=dict)
    tones: dict[str | int, str] = field(default_factory=dict)
    """By an article's address, or by the text of a story."""
    records: list[tuple[str, str]] = field(default_factory=list)
    """A path to ask for, and what its answer must hold."""
    wrong_answers: list[tuple] = field(default_factory=list)
    searches: int = 0
    seen_in_parts: int = 0
    mending_since: float = float("-inf")
    _lock: Lock = field(default_factory=Lock)

    def new_text(self):
        with self._lock:
            self.texts += 1
            return self.texts - 1

    def recent_text(self, chance):
        return max(FLOOD, self.texts - chance.randint(1, _RECENT))

    def some_text(self, chance):
        """Mostly one of which the other writers are sending copies too."""
        if (share := chance.random()) < 0.02:
            return FLOOD
        return self.new_text() if share < 0.3 else self.recent_text(chance)

    def new_copy(self, text, chance):
        """It may be earlier than the copies that are stored, which then have to be regrouped."""
        with self._lock:
            name = f"{text}/{len(self.sent)}"
            url = f"https://news.example/{name}"
            self.sent[url] = {
                "id": name.replace("/", "-"),
                "url": url,
                "content": f"{town_of(text)} {word_of(text)}，{prose(text)}",
                "author": "初稿",
                "published_at": (NOON + timedelta(seconds=chance.randrange(9_999))).isoformat(),
            }
        return self.sent[url]

    def acknowledge(self, *articles):
        self.acknowledged.update(article["url"] for article in articles)

    def begin_mending(self):
        self.mending_since = time.monotonic()

    def is_mending(self):
        return time.monotonic() < self.mending_since + _SECONDS_TO_MEND

    def standing(self):
        return {url: self.sent[url] for url in self.sent.keys() - self.deleted}

    def group_of(self, url):
        return self.merged.get(text_of(url), text_of(url))

    def stories(self):
        return grouped(
            {url: url if url in self.split else self.group_of(url) for url in self.standing()}
        )


def grouped(story_by_url):
    stories = defaultdict(set)
    for url, story in story_by_url.items():
        stories[story].add(url)
    return set(map(frozenset, stories.values()))
