"""The tone model: one linear classifier for news, and one for posts."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from itertools import accumulate, groupby
from typing import Literal, Self, get_args

import numpy as np
import rjieba
from more_itertools import chunked
from numpy.typing import NDArray

from corpus.article import Article
from corpus.text.folding import fold
from corpus.tone.features import (
    BUCKETS,
    OPENINGS_AT_ONCE,
    READ_CHARS,
    Features,
    Opening,
    grams_of,
    opening_of,
    presence_in,
    presence_in_each,
)
from corpus.tone.labels import TONES, Tone

Genre = Literal["news", "posts"]
GENRES: tuple[Genre, ...] = get_args(Genre)
Numbers = NDArray[np.float32]

SHIPPED_WEIGHTS = files("corpus.tone") / "weights.npz"
_ARRAYS = ("rarity", "weights", "bias")
# Feeds write emoticons and pictures as [泪] or [图片], often in only one of title and text.
_NOT_WORDING = re.compile(r"\[\w{1,8}]|\W")
# In nats for each character or pair. Above zero, since such a title already speaks for a post.
_LEAST_LEAN_TO_NEWS = 0.15


def genre_of(article: Article) -> Genre:
    return "news" if article.title.strip() else "posts"


def _title_repeats_text(article: Article) -> bool:
    """Whole or cut short, and whatever the punctuation."""
    headline, opening = article.title.strip()[:READ_CHARS], article.content.lstrip()[:READ_CHARS]
    if headline and opening.startswith(headline):
        return True
    title = _NOT_WORDING.sub("", headline)
    if not title or title[0] not in opening:
        return False
    text = _NOT_WORDING.sub("", opening)
    is_cut = len(opening) == READ_CHARS
    return bool(text) and text.startswith(title[: len(text)] if is_cut else title)


@dataclass(frozen=True, eq=False)
class Classifier:
    rarity: Numbers
    """Each bucket's inverse document frequency, which its twin shares."""
    weights: Numbers
    """A row for each bucket, then one for each twin, and a column for each tone."""
    bias: Numbers

    @property
    def reads_negation(self) -> bool:
        """A model that a team trained with 0.2.0 has no twins."""
        return bool(len(self.weights) > BUCKETS)

    def surprise(self, buckets: NDArray[np.int32]) -> float:
        """How unusual these are in this genre: the mean of minus the log of each one's share."""
        return float(self.rarity.take(buckets).mean()) + self._log_of_mass

    @cached_property
    def _log_of_mass(self) -> float:
        return float(np.log(np.exp(-self.rarity).sum()))

    def features(self, opening: Opening) -> Features:
        """TF-IDF, of unit length."""
        buckets, emphasis = presence_in(opening, negation=self.reads_negation)
        values = emphasis * self.rarity.take(buckets, mode="wrap")
        return Features(buckets, values / (float(values @ values) ** 0.5 or 1))

    def scores(self, features: Features) -> Numbers:
        return features.values @ self.weights.take(features.buckets, axis=0) + self.bias

    def guess(self, opening: Opening) -> Tone:
        return self.guesses([opening])[0]

    def guesses(self, openings: Sequence[Opening]) -> list[Tone]:
        best: list[int] = []
        for some in chunked(openings, OPENINGS_AT_ONCE):
            best += self._scores_of_each(some).argmax(axis=1).tolist()
        pairs = zip(openings, best, strict=True)
        return [TONES[at] if opening.is_legible else "neutral" for opening, at in pairs]

    def _scores_of_each(self, openings: Sequence[Opening]) -> NDArray[np.float64]:
        """`scores(features(opening))` for each, in one pass."""
        owners, (buckets, emphasis) = presence_in_each(openings, negation=self.reads_negation)
        values = emphasis * self.rarity.take(buckets, mode="wrap")
        terms = (values, *self.weights.take(buckets, axis=0).T)
        squares, *sums = (np.bincount(owners, values * each, len(openings)) for each in terms)
        return np.transpose(sums / np.where(squares, squares**0.5, 1)) + self.bias


@dataclass(frozen=True, eq=False)
class ToneModel:
    classifiers: dict[Genre, Classifier]

    def as_read(self, article: Article) -> Article:
        """Without its title, if it is a post to which a feed gave its own text as one.

        News may repeat its headline too, so the wording decides. A model without twins was
        trained with such posts as news, and goes on reading them so.
        """
        news, posts = self.classifiers["news"], self.classifiers["posts"]
        if not (posts.reads_negation and _title_repeats_text(article)):
            return article
        buckets = presence_in(opening_of(article)).buckets
        lean_to_news = posts.surprise(buckets) - news.surprise(buckets) if len(buckets) else 0
        is_news = lean_to_news > _LEAST_LEAN_TO_NEWS
        return article if is_news else article.model_copy(update={"title": ""})

    def guess(self, article: Article) -> Tone:
        return self.guesses([article])[0]

    def guesses(self, articles: Sequence[Article]) -> list[Tone]:
        """Several times quicker than guessing one by one."""
        articles = [*map(self.as_read, articles)]
        openings: dict[Genre, list[Opening]] = {genre: [] for genre in GENRES}
        for article in articles:
            openings[genre_of(article)].append(opening_of(article))
        tones = {genre: iter(self.classifiers[genre].guesses(openings[genre])) for genre in GENRES}
        return [next(tones[genre_of(article)]) for article in articles]

    def to_bytes(self) -> bytes:
        """A NumPy archive at half precision. The same model gives the same bytes."""
        arrays = {
            f"{genre}_{name}": getattr(classifier, name).astype(np.float16)
            for genre, classifier in self.classifiers.items()
            for name in _ARRAYS
        }
        archive = io.BytesIO()
        np.savez_compressed(archive, **arrays)
        return archive.getvalue()

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        with np.load(io.BytesIO(packed), allow_pickle=False) as archive:

            def classifier(genre: Genre) -> Classifier:
                return Classifier(*(archive[f"{genre}_{n}"].astype(np.float32) for n in _ARRAYS))

            return cls({genre: classifier(genre) for genre in GENRES})


@cache
def shipped_model() -> ToneModel:
    return ToneModel.from_bytes(SHIPPED_WEIGHTS.read_bytes())


MAX_PHRASES = 5
_LEAST_SHARE_OF_BEST = 0.25


def phrases_behind(model: ToneModel, article: Article) -> list[str]:
    """As the article writes them, strongest first. Telling words side by side make one phrase."""
    article = model.as_read(article)
    opening = opening_of(article)
    if not opening.is_legible:
        return []
    pulls = _pull_of_characters(model.classifiers[genre_of(article)], opening)
    cut = rjieba.cut(fold(opening.text))
    words = [
        (opening.text[end - len(word) : end], float(pulls[end - len(word) : end].sum()))
        for word, end in zip(cut, accumulate(map(len, cut)), strict=True)
    ]
    words = [(word, pull * _is_wording(word)) for word, pull in words]
    least = max(_LEAST_SHARE_OF_BEST * max(pull for _, pull in words), 0)

    phrases: dict[str, float] = {}
    for is_telling, run in groupby(words, key=lambda word: word[1] > least):
        if is_telling:
            parts, part_pulls = zip(*run, strict=True)
            phrases["".join(parts)] = phrases.get("".join(parts), 0) + sum(part_pulls)
    best: list[str] = []
    for phrase in sorted(phrases, key=phrases.__getitem__, reverse=True):
        if not any(phrase in other or other in phrase for other in best):
            best.append(phrase)
    return best[:MAX_PHRASES]


def _pull_of_characters(classifier: Classifier, opening: Opening) -> NDArray[np.float64]:
    """How far each character lifts the guessed tone above the average of the three."""
    features = classifier.features(opening)
    grams = grams_of(opening.text, negation=classifier.reads_negation)
    weights = classifier.weights[features.buckets]
    guessed = classifier.scores(features).argmax()
    pulls = features.values * (weights[:, guessed] - weights.mean(axis=1))

    # A bucket counts once however often it occurs, so its first occurrence takes its pull.
    _, first = np.unique(grams.buckets, return_index=True)
    starts, ends = grams.starts[first], grams.starts[first] + (first >= grams.singles)
    halves = np.bincount(np.append(starts, ends), np.tile(pulls, 2), len(opening.text))
    return halves / 2


def _is_wording(word: str) -> bool:
    return Opening(word, 0).is_legible
