"""The tone model: one linear classifier for news, and one for posts."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal, Self, get_args

import numpy as np
from more_itertools import chunked
from numpy.typing import NDArray

from corpus.article import Article
from corpus.tone.features import (
    OPENINGS_AT_ONCE,
    Features,
    Opening,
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


def genre_of(article: Article) -> Genre:
    return "news" if article.title.strip() else "posts"


@dataclass(frozen=True, eq=False)
class Classifier:
    rarity: Numbers
    """Each bucket's inverse document frequency."""
    weights: Numbers
    """A row for each bucket, and a column for each tone."""
    bias: Numbers

    def features(self, opening: Opening) -> Features:
        """TF-IDF, of unit length."""
        buckets, emphasis = presence_in(opening)
        values = emphasis * self.rarity.take(buckets)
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
        owners, (buckets, emphasis) = presence_in_each(openings)
        values = emphasis * self.rarity.take(buckets)
        terms = (values, *self.weights.take(buckets, axis=0).T)
        squares, *sums = (np.bincount(owners, values * each, len(openings)) for each in terms)
        return np.transpose(sums / np.where(squares, squares**0.5, 1)) + self.bias


@dataclass(frozen=True, eq=False)
class ToneModel:
    classifiers: dict[Genre, Classifier]

    def guess(self, article: Article) -> Tone:
        return self.guesses([article])[0]

    def guesses(self, articles: Sequence[Article]) -> list[Tone]:
        """Several times quicker than guessing one by one."""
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
