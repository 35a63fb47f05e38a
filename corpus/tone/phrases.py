"""The phrases that drove a guess."""

from itertools import accumulate, groupby

import numpy as np
import rjieba
from numpy.typing import NDArray

from corpus.article import Article
from corpus.folding import fold
from corpus.tone.features import Opening, grams_of, opening_of
from corpus.tone.model import Classifier, ToneModel, genre_of

MAX_PHRASES = 5
_LEAST_SHARE_OF_BEST = 0.25


def phrases_behind(model: ToneModel, article: Article) -> list[str]:
    """As the article writes them, strongest first. Telling words side by side make one phrase."""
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
    features, grams = classifier.features(opening), grams_of(opening.text)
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
