"""What to try when a search has no hit. Every suggestion has been run, and has some."""

from collections.abc import Iterable, Iterator
from itertools import islice, product

from pydantic import BaseModel, Field

from corpus.questions.keywords import FILLER_WORDS
from corpus.text.folding import fold
from corpus.text.keywords import has_chinese
from corpus.text.words import segmenter_for
from search.paging.counting import QUERIES_AT_ONCE, hits_of_each
from search.paging.ranking import Ranking
from search.query.criteria import FILTERS, Search
from search.query.fields import names_a_field
from search.query.rewrites import (
    Reason,
    Rewrite,
    replaced,
    rewrites_of,
    selections,
    sounding_like,
    telling_words,
)
from search.query.syntax import quoted
from search.query.tokens import tokens_of

MAX_SUGGESTIONS = 5
_FILTERS = (
    *((name,) for name in FILTERS if name != "subject"),
    ("subject", "role", "risk"),
    ("since", "until", "timed"),
    ("story_id",),
    ("topic",),
    ("flag", "assignee"),
)
# A longer query was not typed in haste, and trying its variants would take long.
_MAX_TOKENS = 40
_MAX_WORDS_COUNTED = 30
_SOUNDED_LENGTHS = range(2, 9)


class Suggestion(BaseModel):
    q: str
    articles: int = Field(description="Its hits, with the search's filters but for `without`.")
    reason: Reason
    without: list[str] = Field(default=[], description="The parameters to leave out.")


def suggestions_for(ranking: Ranking) -> list[Suggestion]:
    """For a search with no hit. That nothing is new since a mark is no mistake."""
    search = ranking.search
    if search.new_after or search.matched_after:
        return []
    in_use = (tuple(name for name in names if getattr(search, name)) for names in _FILTERS)
    groups = [list(names) for names in dict.fromkeys(in_use) if names]
    every_filter = [*dict.fromkeys(name for names in groups for name in names)]
    found = _unfiltered(ranking, groups) or _unfiltered(ranking, [every_filter] * (len(groups) > 1))
    if found or len(list(tokens_of(search.q))) > _MAX_TOKENS:
        return found[:MAX_SUGGESTIONS]
    # What the signs may mean comes before any guess at the words, even if a filter has to go.
    for way, without in product((_by_signs, _by_words), dict.fromkeys([(), tuple(every_filter)])):
        filters = search.model_copy(update={"q": "", "sort": "newest"} | _defaults(without))
        if found := way(search.q, ranking.beside(filters)):
            break
    return [each.model_copy(update={"without": [*without]}) for each in found[:MAX_SUGGESTIONS]]


def _unfiltered(ranking: Ranking, groups: list[list[str]]) -> list[Suggestion]:
    return [
        Suggestion(q=ranking.search.q, articles=articles, reason="filter", without=names)
        for names in groups
        if (articles := ranking.changed(sort="newest", **_defaults(names)).total())
    ]


def _by_signs(query: str, scope: Ranking) -> list[Suggestion]:
    return _with_hits(rewrites_of(query), scope)


def _by_words(query: str, scope: Ranking) -> list[Suggestion]:
    same_sounds = _with_hits(_same_sounds(query, scope), scope)
    cuts = _with_hits(_fewer_words(query, scope), scope)
    return same_sounds[:3] + [cut for cut in cuts[:2] if cut.q.count(" ") == cuts[0].q.count(" ")]


def _with_hits(rewrites: Iterable[Rewrite], scope: Ranking) -> list[Suggestion]:
    reasons = dict(rewrites)
    counts = hits_of_each(scope, reasons)
    return [Suggestion(q=q, articles=counts[q], reason=reasons[q]) for q in counts if counts[q]]


def _same_sounds(query: str, scope: Ranking) -> Iterator[Rewrite]:
    """For keywords that no article holds. While one is varied, the others take their likeliest."""
    keywords = {
        token.start_pos: text
        for token in tokens_of(query)
        if token.type == "KEYWORD"
        and len(text := fold(token)) in _SOUNDED_LENGTHS
        and has_chinese(text)
    }
    everything = scope.everything("newest")
    articles = hits_of_each(everything, keywords.values())
    spellings: dict[int | None, list[str]] = {}
    for at in islice((at for at in keywords if articles.get(keywords[at]) == 0), 3):
        counts = hits_of_each(everything, sounding_like(keywords[at]))
        if found := sorted(filter(counts.__getitem__, counts), key=lambda each: -counts[each]):
            spellings[at] = found[:10]
    likeliest = {at: found[0] for at, found in spellings.items()}
    for at, found in spellings.items():
        yield from (
            Rewrite(replaced(query, likeliest | {at: each}), "same_sound") for each in found
        )


def _fewer_words(query: str, scope: Ranking) -> Iterator[Rewrite]:
    """Only for a query without operators or fields, whose meaning a cut cannot turn round."""
    tokens = list(tokens_of(query))
    if any(token.type not in ("KEYWORD", "_AND") or names_a_field(token) for token in tokens):
        return
    typed = [fold(token) for token in tokens if token.type == "KEYWORD"]
    typed = [keyword for keyword in typed if keyword not in FILLER_WORDS]
    articles = hits_of_each(scope, typed)
    segmenter = segmenter_for(scope.snapshot.user_words)
    words = [
        word
        for keyword in typed
        for word in ([keyword] if articles.get(keyword) else telling_words(keyword, segmenter))
    ]
    counts = hits_of_each(scope, map(quoted, words[:_MAX_WORDS_COUNTED]))
    for some in islice(selections(counts), QUERIES_AT_ONCE):
        yield Rewrite(" ".join(some), "fewer_keywords" if set(some) < set(typed) else "keywords")


def _defaults(names: Iterable[str]) -> dict[str, object]:
    return {name: Search.model_fields[name].default for name in names}
