"""The logs that recommendation is judged on: two real ones, and a generated stand-in."""

from dataclasses import dataclass
from pathlib import Path

from benchmarks.recommend_busy import busy_events
from benchmarks.workbench import empty, store_named
from corpus.article import Article
from engine.store import Store
from indexer.files import ReadOptions, read_articles
from indexer.writer import write_articles
from recommend.events import Event
from recommend.trails import Act
from tingchao.event_files import read_events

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
