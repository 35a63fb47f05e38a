"""Training a tone model on a team's corrections and labelled files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from corpus.article import Article
from corpus.errors import InputError, OverLimit
from corpus.tone.features import READ_CHARS, opening_of
from corpus.tone.fitting import (
    MIN_EXAMPLES,
    Adapted,
    Example,
    Scores,
    adapted,
    guesses_of,
    scores_of,
)
from corpus.tone.model import GENRES, Genre, ToneModel, genre_of, shipped_model
from engine.connection import Json
from engine.store import Store
from indexer.tones.corrections import IS_NAMED
from indexer.tones.models import model_of

MAX_EXAMPLES = 100_000
_UNLABELLED_OF_A_GENRE = 3_000
_MOST_SCANNED = 30_000


class TooFewLabels(InputError):
    """For both genres."""


@dataclass(frozen=True)
class Training:
    model: ToneModel
    adapted: dict[Genre, Adapted]
    too_few: dict[Genre, int]
    """Genres that keep the shipped classifier, with their number of examples."""
    in_use: dict[Genre, Scores]
    """Of the team's present model, if there is one. It may have been fitted to these examples."""


def train(store: Store, from_files: Iterable[Example] = ()) -> Training:
    """Changes nothing. It always starts from the shipped model, so it can be repeated."""
    labelled = [Example(_opening(a), tone) for a, tone in islice(from_files, MAX_EXAMPLES + 1)]
    if len(labelled) > MAX_EXAMPLES:
        raise OverLimit(f"The files are over the limit of {MAX_EXAMPLES:,} labelled articles.")
    # One example for each text, and a correction overrules a file.
    by_text = {opening_of(each.article): each for each in chain(labelled, _corrected(store))}
    examples = {
        genre: [each for _, each in sorted(by_text.items()) if genre_of(each.article) == genre]
        for genre in GENRES
    }
    too_few = {genre: len(each) for genre, each in examples.items() if len(each) < MIN_EXAMPLES}
    if len(too_few) == len(GENRES):
        raise TooFewLabels(
            f"Training needs at least {MIN_EXAMPLES} different labelled news articles or posts, "
            f"and has {too_few['news']} and {too_few['posts']}. "
            "Correct more tones, or name files that have a tone column."
        )

    shipped, present = shipped_model().classifiers, model_of(store, store.live("articles"))
    results, in_use = {}, {}
    for genre, own in examples.items():
        if genre not in too_few:
            results[genre] = adapted(shipped[genre], own, _unlabelled(store, genre))
            if present is not shipped_model():
                guesses = guesses_of([present.classifiers[genre]] * len(own), own)
                in_use[genre] = scores_of([example.tone for example in own], guesses)
    model = ToneModel(shipped | {genre: result.classifier for genre, result in results.items()})
    return Training(model, results, too_few, in_use)


def _corrected(store: Store) -> list[Example]:
    """A story counts once for each tone, however many copies it has."""
    articles = {
        (document["story"], document["tone"]): _opening(Article.model_validate(document))
        for document in _in_fixed_order(store, IS_NAMED)
    }
    return [Example(article, tone) for (_, tone), article in articles.items()]


def _unlabelled(store: Store, genre: Genre) -> list[Article]:
    has_no_label = {"bool": {"must_not": {"terms": {"tone_by": ["supplied", "person"]}}}}
    documents = islice(_in_fixed_order(store, has_no_label), _MOST_SCANNED)
    articles = (_opening(Article.model_validate(document)) for document in documents)
    return list(islice((a for a in articles if genre_of(a) == genre), _UNLABELLED_OF_A_GENRE))


def _in_fixed_order(store: Store, query: Json) -> Iterator[Json]:
    """By the hash of the id, so that the first few are a fair sample."""
    body = {"query": query, "sort": ["key"], "_source": ["id", "title", "content", "story", "tone"]}
    return (hit["_source"] for hit in store.engine.scan(store.index("articles"), body))


def _opening(article: Article) -> Article:
    """Only what the model reads, so that many fit in memory."""
    opening = article.content.lstrip()[:READ_CHARS]
    return shipped_model().as_read(Article(id=article.id, title=article.title, content=opening))
