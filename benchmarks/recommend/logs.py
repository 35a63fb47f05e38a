"""The logs that recommendation is judged on: two real ones, and a generated stand-in.

The generated log stands in for a busy news site, since no public one is at hand.
It shows whether the build adapts to fast traffic, and says nothing of a real site's hit rate.
Readers mostly follow a front page on which a story lasts an hour or two.
"""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from benchmarks.workbench import empty, store_named
from corpus.article import Article
from engine.store import Store
from indexer.files import ReadOptions, read_articles
from indexer.writing.writer import write_articles
from recommend.events import Event
from recommend.trails import Act
from tingchao.event_files import read_events

DAYS = 7
_START = datetime(2024, 3, 1, tzinfo=UTC).timestamp()
_VIEWS_A_DAY, _STORIES_A_DAY, _READERS = 24_000, 130, 30_000
_VIEWS_A_VISIT = 2.5
_MINUTES_ON_THE_FRONT_PAGE = 110
_LINGERING, _FOLLOWS_A_LINK = 0.035, 0.04


def busy_events(seed: int = 1) -> list[Event]:
    pick = np.random.default_rng(seed)
    published = np.sort(pick.uniform(-2 * 1440, DAYS * 1440, (DAYS + 2) * _STORIES_A_DAY))
    appeal = pick.lognormal(0, 1, len(published))
    stay = pick.exponential(_MINUTES_ON_THE_FRONT_PAGE, len(published))
    linked = np.maximum(np.arange(len(published)) - pick.integers(1, 200, len(published)), 0)
    events = []
    for minute in range(DAYS * 1440):
        age = minute - published
        attention = appeal * (age >= 0) * np.where(age < stay, 1, _LINGERING * 0.5 ** (age / 720))
        shares = np.cumsum(attention) / attention.sum()
        daytime = 1 - 0.8 * np.cos(2 * np.pi * minute / 1440)
        for _ in range(pick.poisson(daytime * _VIEWS_A_DAY / _VIEWS_A_VISIT / 1440)):
            reader, second = f"u{pick.integers(_READERS)}", 60 * (minute + pick.random())
            stories = np.searchsorted(shares, pick.random(pick.geometric(1 / _VIEWS_A_VISIT)))
            for step in range(len(stories)):
                if step and pick.random() < _FOLLOWS_A_LINK:
                    stories[step] = linked[stories[step - 1]]
                moment = datetime.fromtimestamp(round(_START + second), UTC)
                events.append(Event(user_id=reader, item_id=f"a{stories[step]}", timestamp=moment))
                second += 5 + pick.exponential(60)
    return events


TEST_DAYS = {"caixin": 10, "deskdrop": 120, "busy": 2}


@dataclass(frozen=True)
class Log:
    events: list[Event]
    """In the order in which a replay plays them."""
    articles: list[Article]
    """Oldest first."""
    store: Store
    """Holds all the articles."""

    @property
    def acts(self) -> list[Act]:
        return [*map(_act_of, self.events)]


def load_log(data: Path, name: str, purpose: str) -> Log:
    folder, options = data / "behaviour", ReadOptions()
    path = folder / f"{name}-events.csv.gz"
    read = busy_events() if name == "busy" else read_events([path], options, print)
    events = sorted(set(read), key=_act_of)
    items = read_articles(files, options) if (files := [*folder.glob(f"{name}-articles.*")]) else ()
    articles = [item for item in items if isinstance(item, Article)]
    articles.sort(key=lambda article: article.published_at)
    store = empty(store_named(f"{purpose}-{name}"))
    write_articles(store, articles)
    return Log(events, articles, store)


def _act_of(event: Event) -> Act:
    return Act(event.millis, event.user_id, event.item_id, event.action, 0)
