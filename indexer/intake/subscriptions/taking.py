"""Writing what is new or changed in a feed. An item seen before stays as it is, or deleted."""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice

import xxhash
from more_itertools import chunked

from corpus.article import Article
from corpus.document import digest_of
from engine.outbound import RequestFailed
from engine.store import Store
from indexer.history.recording import Recording
from indexer.intake.sources.health import Haul
from indexer.intake.sources.records import Source
from indexer.intake.sources.set_aside import set_aside
from indexer.intake.subscriptions.full_text import NoText, Pages
from indexer.intake.subscriptions.manners import Held
from indexer.intake.subscriptions.plans import Position
from indexer.intake.subscriptions.reading import Reading
from indexer.intake.subscriptions.saved import subscription_of
from indexer.outcomes import Outcome
from indexer.writer import write_articles

_SUMMARY_CHARS = 1_000
_PAGE_TRIES = 3
_SECONDS_FOR_PAGES = 120.0
_FORMER_ITEMS_KEPT = 200
_BATCH = 1_000


def take(store: Store, source: Source, reading: Reading, pages: Pages) -> tuple[Haul, Position]:
    before, full_text = source.position, subscription_of(source).full_text
    versions = {_key(each.id): _key(f"{digest_of(each)} {full_text}") for each in reading.articles}
    refused = {_key(repr(each.original)): each for each in reading.rejections}
    fresh = {
        key: each
        for each in reading.articles
        if before.seen.get(key := _key(each.id)) != versions[key]
    }
    notes, tries = list(reading.notes), {}
    if full_text:
        # Before the first write, since monitors look at an article when it arrives.
        tries = _complete(fresh, before.tries, pages, _stored_bodies(store, fresh), notes)

    articles = list(fresh.values())
    seen_before = len(reading.articles) - len(articles)
    outcomes: Counter[Outcome] = Counter()
    recording = Recording(store, "subscription", source.name)
    recording.count({"rejected": len(refused), "unchanged": seen_before})
    for some in chunked(articles, _BATCH):
        outcomes += write_articles(store, some, recording)
    set_aside(store, source.id, [each for key, each in refused.items() if key not in before.seen])

    current = dict.fromkeys(refused, "") | versions
    former = ((key, version) for key, version in before.seen.items() if key not in current)
    seen = {key: version for key, version in current.items() if key not in tries}
    seen |= islice(former, _FORMER_ITEMS_KEPT)
    outcomes["unchanged"] += seen_before
    haul = replace(
        Haul.of(outcomes, [each.id for each in articles]), rejected=len(refused), notes=notes
    )
    return haul, Position(conditions={} if tries else reading.conditions, seen=seen, tries=tries)


def _complete(
    articles: dict[str, Article],
    tried: Mapping[str, int],
    pages: Pages,
    stored: Mapping[str, str],
    notes: list[str],
) -> dict[str, int]:
    """Put pages' texts in place of summaries. Returns the tries of those to ask for again."""
    deadline, tries = time.monotonic() + _SECONDS_FOR_PAGES, {}
    for key, article in articles.items():
        if not article.url or len(article.content) >= _SUMMARY_CHARS:
            continue
        text = stored.get(article.id, "")  # A page that fails today must not cost its text.
        try:
            if time.monotonic() < deadline:
                text = pages.text_of(article.url)
            else:
                tries[key] = tried.get(key, 0)
        except (NoText, RequestFailed) as error:
            notes.append(f"Some items keep their summary. {error}")
            failures = tried.get(key, 0) + (not isinstance(error, Held))
            if isinstance(error, RequestFailed) and failures < _PAGE_TRIES:
                tries[key] = failures
        articles[key] = article.model_copy(update={"content": max(article.content, text, key=len)})
    return tries


def _stored_bodies(store: Store, articles: Mapping[str, Article]) -> dict[str, str]:
    ids = [each.id for each in articles.values()]
    found = store.engine.get(store.index("articles"), ids, ["content"])
    return {article_id: each["content"] for article_id, each in found.items()}


def _key(text: str) -> str:
    return xxhash.xxh3_64_hexdigest(text.encode())
