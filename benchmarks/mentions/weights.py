"""Makes the shipped mention weights. They see nothing of the test fold's subjects or articles."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.mentions.data import (
    Data,
    Labelled,
    invented,
    labelled_news,
    news_in,
    public_set,
)
from benchmarks.mentions.network import Lesson, trained
from benchmarks.mentions.vectors import character_vectors, word_vectors
from corpus.mentions.finding import Text
from corpus.mentions.fitting import fitted, target_of
from corpus.mentions.linear import SCORES, TONE, Linear, features_of, together
from corpus.mentions.model import SHIPPED_WEIGHTS, MentionModel
from corpus.mentions.network import Vectors, inputs_of
from corpus.mentions.reading import Reading, reading_of

Encoder = Annotated[
    Path, typer.Argument(exists=True, help="Holds bert-base-chinese: model.safetensors, vocab.txt.")
]
Taught = list[tuple[Reading, np.ndarray]]

# Every so many of each set's mentions are used.
_PUBLIC_SETS = {"sohu2022": 1, "bdci2019": 2, "ccks2019": 3, "cfsc": 1}
_PUBLIC_WEIGHT = 0.5
_PASSES_OVER_NEWS = 4
_LINEAR_COST = 2.0
_LEAST_HOLDERS = 3
_MOST_KEYS = 60_000
# The rarer tones have their best F1 when they are guessed more readily than their chances say.
_TONE_BIAS = (0.9, 0, 0.5)


def main(data: Data, encoder: Encoder, output: Path = Path(str(SHIPPED_WEIGHTS))) -> None:
    news = news_in(data)
    labelled = labelled_news(data, news)
    unseen = {each.article.id for each in labelled if each.is_for_testing}
    labelled = [each for each in labelled if each.article.id not in unseen]
    words = Vectors(*word_vectors(each for each in news.values() if each.id not in unseen))
    characters = Vectors(*character_vectors(encoder))

    def lessons(taught: Taught, source: int = 0, weight: float = 1) -> list[Lesson]:
        return [Lesson(inputs_of(r, words, characters), weight * t, source) for r, t in taught]

    taught = _read(labelled)
    own = lessons(taught)
    with_invented = own + lessons(_read(invented([each.article for each in labelled])))
    public = []
    for source, (name, step) in enumerate(_PUBLIC_SETS.items(), start=1):
        public += lessons(_read(list(public_set(data, name))[::step]), source, _PUBLIC_WEIGHT)
    # Networks that differ make a better vote.
    networks = tuple(
        trained([each + public, *[each] * _PASSES_OVER_NEWS], seed)
        for seed, each in enumerate((own, own, with_invented))
    )

    bias = np.zeros(SCORES, dtype=np.float32)
    bias[TONE] = _TONE_BIAS
    model = MentionModel(_linear(taught), words, characters, networks, bias)
    size = output.write_bytes(model.to_bytes())
    print(f"Wrote {size:,} bytes to {output}, from {len(taught):,} mentions in news.")


def _read(mentions: Iterable[Labelled]) -> Taught:
    taught = []
    for each in mentions:
        text = Text(each.article)
        if counted := text.occurrences(each.names).counted:
            taught.append((reading_of(text, counted), target_of(*each.verdict)))
    return taught


def _linear(taught: Taught) -> Linear:
    rows = [features_of(reading) for reading, _ in taught]
    keys, holders = np.unique(together(*rows).keys, return_counts=True)
    targets = np.array([target for _, target in taught])
    linear = fitted(rows, targets, keys[holders >= _LEAST_HOLDERS], _LINEAR_COST)
    return linear.strongest(_MOST_KEYS)


if __name__ == "__main__":
    typer.run(main)
