"""Quoting an article."""

import re
from datetime import UTC, datetime, time
from itertools import dropwhile, pairwise

from corpus.dates import day_of
from corpus.document import StoredArticle
from search.briefings.contents import Cited
from search.briefings.links import Links
from search.paging.ranking import Hit

_QUOTED_CHARS = 120
_LEAST_QUOTED_CHARS = 30
_SEARCHED_CHARS = 1_000
_SENTENCES_ASTRAY = 5
_SENTENCE_END = re.compile(r"[。！？][”’」）]*|[.!?](?= )")
_CLAUSE_END = re.compile(r"(?=[，；、]|[,;] )")


def cited(hit: Hit, now: datetime, links: Links) -> Cited:
    zone = now.tzinfo or UTC
    article = StoredArticle.from_document(hit.document, zone).article
    assert article.published_at, "A period holds only dated articles, and those sort first."
    moment = article.published_at.astimezone(zone)
    if article.date_only:
        moment = datetime.combine(day_of(moment, True, zone), time.min, zone)
    title = " ".join(article.title.split())
    opening = opening_of(from_its_subject(title, body_of(title, article.content)))
    return Cited(
        id=article.id,
        headline=opening_of(title) or opening,
        opening=opening if title else "",
        publisher=article.source or article.author,
        published_at=moment,
        date_only=article.date_only,
        link=links.story(article.id),
        url=article.url,
    )


def body_of(title: str, content: str) -> str:
    """On one line, and without the title, bylines and captions with which many articles begin."""
    lines = [" ".join(line.split()) for line in content.splitlines()]
    if title:
        lines = [*dropwhile(lambda line: line == title or _is_label(line), lines)] or lines
    return f"{' '.join(filter(None, lines))} ".removeprefix(f"{title} ").strip()


def from_its_subject(title: str, body: str) -> str:
    """From the first sentence that shares some wording with the title, past any advertisement."""
    of_title = {pair for pair in pairwise(title) if "".join(pair).isalnum()}
    ends = [each.end() for each in _SENTENCE_END.finditer(body, 0, _SEARCHED_CHARS)]
    for start, end in pairwise([0, *ends]):
        if not of_title.isdisjoint(pairwise(body[start:end][:_QUOTED_CHARS])):
            return body[start:].lstrip()
    never_comes_to_it = of_title and len(ends) >= _SENTENCES_ASTRAY
    return "" if never_comes_to_it else body


def _is_label(line: str) -> bool:
    return len(line) < _LEAST_QUOTED_CHARS and not _SENTENCE_END.search(f"{line} ")


def opening_of(text: str) -> str:
    """The sentences that fit, or else the clauses, so that no figure or name is cut in two."""
    if len(text) <= _QUOTED_CHARS:
        return text
    for pause, ending in ((_SENTENCE_END, ""), (_CLAUSE_END, "…")):
        ends = [each.end() for each in pause.finditer(text, _LEAST_QUOTED_CHARS, 2 * _QUOTED_CHARS)]
        if fitting := [end for end in ends if end <= _QUOTED_CHARS]:
            return text[: fitting[-1]] + ending
    return f"{text[:_QUOTED_CHARS]}…"
