"""From a server's answer to a subscription's articles. No I/O."""

from dataclasses import dataclass, field

from corpus.article import Article
from corpus.errors import InputError
from engine.outbound import Answer
from indexer.files import (
    ARTICLE_COLUMNS,
    Notice,
    Place,
    ReadOptions,
    Rejection,
    Row,
    article_from_record,
)
from indexer.files.columns import Recogniser
from indexer.files.feeds import is_feed
from indexer.files.feeds.decoding import feed_text
from indexer.files.feeds.parsing import parse_feed
from indexer.files.feeds.rows import rows_of
from indexer.intake.sources.health import SourceFailed
from indexer.intake.subscriptions.plans import MAX_NAME_CHARS, Subscription

_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


@dataclass(frozen=True)
class Reading:
    title: str
    conditions: dict[str, str]
    articles: list[Article] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failure: SourceFailed | None = None
    """The feed is cut short, and these are its whole items."""


def reading_of(answer: Answer, subscription: Subscription, options: ReadOptions) -> Reading:
    if answer.status != 200:
        raise SourceFailed("status", f"The server answered HTTP {answer.status}.")
    if not is_feed(answer.body):
        raise SourceFailed(
            "not_a_feed", "The answer is not RSS, Atom or JSON Feed. Give the feed's own address."
        )
    try:
        feed = parse_feed(feed_text(answer.body))
    except InputError as error:
        raise SourceFailed("unreadable", str(error)) from None

    given = {"source": subscription.name, "category": subscription.category}
    labels = {name: label for name, label in given.items() if label}
    articles, rejections, notes, failure = [], [], [], None
    for item in rows_of(feed, Place("feed"), Recogniser(ARTICLE_COLUMNS, {}), options):
        if isinstance(item, Row):
            try:
                articles.append(article_from_record({**item.record, **labels}, options))
            except InputError as error:  # With no number, since an item moves down its feed.
                rejections.append(Rejection(Place("item"), str(error), item.record))
        elif isinstance(item, Notice):
            notes.append(str(item.message))
        else:
            failure = SourceFailed("unreadable", item.cause)
    conditions = {
        asked: value
        for told, asked in _CONDITIONS.items()
        if not failure and (value := answer.headers.get(told)) and value.isprintable()
    }
    return Reading(feed.title[:MAX_NAME_CHARS], conditions, articles, rejections, notes, failure)
