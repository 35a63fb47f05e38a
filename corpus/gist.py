"""The little of a story that tells which happening it reports."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from corpus.article import headline_of
from corpus.document import UNDATED
from corpus.text.folding import fold
from corpus.text.wording import bare_title
from corpus.text.words import Segmenter

# News says what happened first, and gives the background that whole affairs share later.
_HEADLINE_CHARS = 100
_LEAD_CHARS = 120
_OPENING_CHARS = 400
_ACTOR_WORDS = 2
_SHORTEST_BANNER = 20
_LONGEST_BANNER = 1_000
_STORIES_UNDER_A_BANNER = 3
_HOURS_OF_A_QUOTE = 7 * 24
_MILLIS_AN_HOUR = 3_600_000
_LABEL_MARK = re.compile(r"[|丨]|^【[^】]{1,8}】|^\w{0,6}快讯:")


@dataclass(frozen=True, slots=True)
class Gist:
    headline: Counter[str]
    actor: Counter[str]
    """The first words of the title, which is where Chinese says who did it. A post has none."""
    text: Counter[str]
    """The opening and the keywords, with the first lines counted twice and the headline thrice."""
    voice: str | None
    """Who wrote it: the outlet of an article, the account of a post."""
    hour: float | None
    copies: int


def gists_of(stories: Iterable[tuple[Mapping[str, Any], int]], segmenter: Segmenter) -> list[Gist]:
    """From a document and a number of copies each. A site's banner above its texts is left out."""
    gists, kept = [], []
    opening_alike = defaultdict(list)
    for place, (document, copies) in enumerate(stories):
        gists.append(gist_of(document, copies, segmenter))
        kept.append({**document, "extra": {}, "content": document["content"][:_LONGEST_BANNER]})
        if document["title"].strip():  # Posts that open alike share a hashtag.
            opening_alike[document["content"][:_SHORTEST_BANNER]].append(place)
    for places in opening_alike.values():
        if _share_a_banner([gists[place] for place in places]):
            banner = _shared_start([kept[place]["content"] for place in places])
            for place in places:
                gists[place] = gist_of(_below(banner, kept[place]), gists[place].copies, segmenter)
    return gists


def _share_a_banner(alike: Sequence[Gist]) -> bool:
    """Stories that open alike within days may be quoting one statement instead."""
    hours = [gist.hour for gist in alike if gist.hour is not None]
    return len(hours) >= _STORIES_UNDER_A_BANNER and max(hours) - min(hours) > _HOURS_OF_A_QUOTE


def _shared_start(texts: Sequence[str]) -> str:
    first, last = min(texts), max(texts)
    differing = (at for at, (a, b) in enumerate(zip(first, last, strict=False)) if a != b)
    return first[: next(differing, len(first))]


def _below(banner: str, document: Mapping[str, Any]) -> Mapping[str, Any]:
    folded = fold(banner)
    keywords = [word for word in document.get("keywords", ()) if word not in folded]
    return {**document, "content": document["content"][len(banner) :], "keywords": keywords}


def gist_of(document: Mapping[str, Any], copies: int, segmenter: Segmenter) -> Gist:
    words = segmenter.long_words
    title, content = document["title"].strip(), fold(document["content"][:_OPENING_CHARS])
    heading = fold(headline_of(title, content)[:_HEADLINE_CHARS])
    headline = words(_without_labels(heading) if title else heading)
    opening = 2 * words(content[:_LEAD_CHARS]) + words(content[_LEAD_CHARS:])
    naming = [word for word in headline if not word[0].isdigit()] if title else []
    return Gist(
        headline=Counter(headline),
        actor=Counter(naming[:_ACTOR_WORDS]),
        text=Counter([*3 * headline, *opening, *document.get("keywords", ())]),
        voice=document.get("source" if title else "author"),
        hour=None if document["oldest"] == UNDATED else document["oldest"] / _MILLIS_AN_HOUR,
        copies=copies,
    )


def _without_labels(folded_title: str) -> str:
    """Without the name of a column or a site, which heads all sorts of news."""
    return bare_title(max(_LABEL_MARK.split(folded_title), key=len))
