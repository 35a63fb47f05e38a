"""The tone model: one linear classifier for news, and one for posts."""

import io
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

from corpus.article import Article
from corpus.tone.features import Features, Opening, opening_of, presence_in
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
        if not opening.is_legible:
            return "neutral"
        return TONES[self.scores(self.features(opening)).argmax()]


@dataclass(frozen=True, eq=False)
class ToneModel:
    classifiers: dict[Genre, Classifier]

    def guess(self, article: Article) -> Tone:
        return self.classifiers[genre_of(article)].guess(opening_of(article))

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
