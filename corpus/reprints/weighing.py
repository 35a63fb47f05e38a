"""The model for pairs that are not plainly reprints or plainly other news: a logistic regression.

`python -m benchmarks.reprints.fitting` writes its weights, one set for news and one for posts.
"""

import tomllib
from functools import cache
from operator import mul
from pathlib import Path
from typing import Literal

from corpus.reprints.signals import Signals, signals_of
from corpus.reprints.sketch import Sketch

Genre = Literal["news", "posts"]

WEIGHTS_FILE = Path(__file__).with_name("weights.toml")


def genre_of(one: Sketch, other: Sketch) -> Genre:
    return "posts" if one.post and other.post else "news"


def outweighs_doubt(earlier: Sketch, later: Sketch) -> bool:
    threshold, weights = _model_for(genre_of(earlier, later))
    return bool(sum(map(mul, weights, signals_of(earlier, later))) > threshold)


@cache
def _model_for(genre: Genre) -> tuple[float, Signals]:
    weights = tomllib.loads(WEIGHTS_FILE.read_text("utf-8"))[genre]
    return weights.pop("threshold"), Signals(**weights)
