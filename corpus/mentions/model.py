"""Judging a mention: its role, its tone, its risk, and the sentence behind them."""

import io
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Self

import numpy as np

from corpus.article import Article
from corpus.mentions.finding import Span, Text
from corpus.mentions.linear import (
    RISK,
    ROLE,
    TONE,
    Features,
    Linear,
    chances_of,
    features_of,
    hashed,
    neighbours_of,
    together,
    wording_of,
)
from corpus.mentions.network import Network, Vectors, inputs_of
from corpus.mentions.reading import SENTENCE, Numbers, Reading, key_of_word, reading_of
from corpus.mentions.values import RISKS, Evidence, Mention, Names, Risk, Role
from corpus.tone import TONES, Tone

SHIPPED_WEIGHTS = files("corpus.mentions") / "weights.npz"

_EVIDENCE_REACH = 100
_SENTENCE_END = re.compile(r"[。!?;]+[”’」』)]*|\n|\.(?= )")
_OWN_EMPHASIS = 3


@dataclass(frozen=True, eq=False)
class MentionModel:
    linear: Linear
    words: Vectors
    characters: Vectors
    networks: tuple[Network, ...]
    bias: Numbers
    adjustment: Linear | None = None
    """What a team's corrections taught."""

    def judge(self, pairs: Iterable[tuple[Article | Text, Names]]) -> list[Mention | None]:
        """None where no name occurs. Each pair is judged alone, whatever stands beside it."""
        mentions = []
        last, text = None, None
        for article, names in pairs:
            if text is None or article is not last:
                last, text = article, article if isinstance(article, Text) else Text(article)
            mentions.append(self._mention(text, names))
        return mentions

    def scores(self, reading: Reading, names: Names) -> Numbers:
        inputs = inputs_of(reading, self.words, self.characters)
        votes = [network.scores(inputs) for network in self.networks]
        votes.append(self.linear.scores(features_of(reading)))
        scores: Numbers = np.mean(votes, axis=0) + self.bias
        if self.adjustment:
            scores += self.adjustment.scores(adjustable_features(reading, names))
        return scores

    def adjusted(self, adjustment: bytes | None) -> Self:
        """With what `adapting.adapted` taught, in place of any earlier adjustment."""
        if adjustment is None:
            return replace(self, adjustment=None)
        arrays = unpacked(adjustment)
        return replace(self, adjustment=Linear(arrays["keys"], arrays["weights"]))

    def to_bytes(self) -> bytes:
        arrays = {"bias": self.bias}
        for part in ("linear", "words", "characters"):
            arrays |= {f"{part}.{name}": each for name, each in vars(getattr(self, part)).items()}
        for name in vars(self.networks[0]):
            arrays[f"networks.{name}"] = np.array([getattr(each, name) for each in self.networks])
        return packed(arrays)

    @classmethod
    def from_bytes(cls, archive: bytes) -> Self:
        arrays = unpacked(archive)

        def arrays_of(part: str) -> list[np.ndarray]:
            return [each for name, each in arrays.items() if name.startswith(f"{part}.")]

        return cls(
            Linear(*arrays_of("linear")),
            Vectors(*arrays_of("words")),
            Vectors(*arrays_of("characters")),
            tuple(map(Network, *arrays_of("networks"))),
            arrays["bias"],
        )

    def _mention(self, text: Text, names: Names) -> Mention | None:
        counted, excluded = text.occurrences(names)
        if not counted:
            if not excluded:
                return None
            return Mention("other", "neutral", None, _sentence_round(text, excluded[0]))
        own = [name for name in counted if name[0] not in text.footer]
        reading = reading_of(text, own or counted)
        role, tone, risk = verdict_of(self.scores(reading, names))
        if not own and role != "other":
            return Mention("passing", "neutral", None, _sentence_round(text, counted[0]))
        return Mention(role, tone, risk, _sentence_round(text, self._most_telling(reading, tone)))

    def _most_telling(self, reading: Reading, tone: Tone) -> Span:
        """The occurrence whose sentence shows the tone best, or the body's first if neutral."""
        names = [name for passage in reading.passages for name in passage.names]
        if tone == "neutral" or len(names) == 1:
            return names[min(len(reading.passages[0].names), len(names) - 1)]
        places = np.flatnonzero(reading.distance == 0)
        owners = np.arange(len(reading.distance)) - reading.distance

        def pull(at: int) -> float:
            words = (owners == places[at]) & (reading.closeness <= SENTENCE)
            scores = self.linear.scores(wording_of(reading, words))[TONE]
            return float(scores[TONES.index(tone)] - scores[TONES.index("neutral")])

        return names[max(range(len(names)), key=pull)]


@cache
def shipped_model() -> MentionModel:
    return MentionModel.from_bytes(SHIPPED_WEIGHTS.read_bytes())


def verdict_of(scores: Numbers) -> tuple[Role, Tone, Risk | None]:
    main, section, passing, other = chances_of(scores)[ROLE]
    if other > 0.5:
        return "other", "neutral", None
    role: Role = "passing" if passing > main + section else "main" if main > section else "section"
    tone = TONES[scores[TONE].argmax()]
    return role, tone, RISKS[scores[RISK].argmax()] if tone == "negative" else None


def adjustable_features(reading: Reading, names: Names) -> Features:
    """The name's neighbours count once more for this subject alone, whose homonyms are its own."""
    keys, values = neighbours_of(reading)
    own = hashed(keys.astype(np.int64) ^ key_of_word(names.name), 16)
    return together(wording_of(reading), Features(own, _OWN_EMPHASIS * values))


def packed(arrays: dict[str, np.ndarray]) -> bytes:
    """A NumPy archive at half precision. The same arrays give the same bytes."""
    archive = io.BytesIO()
    halved = {name: a.astype("f2") if a.dtype.kind == "f" else a for name, a in arrays.items()}
    np.savez_compressed(archive, allow_pickle=False, **halved)
    return archive.getvalue()


def unpacked(archive: bytes) -> dict[str, np.ndarray]:
    with np.load(io.BytesIO(archive), allow_pickle=False) as arrays:
        return {name: a.astype("f4") if a.dtype.kind == "f" else a for name, a in arrays.items()}


def _sentence_round(text: Text, name: Span) -> Evidence:
    part, first, last = text.part_at(name[0])
    start, end = max(name[0] - _EVIDENCE_REACH, first), min(name[1] + _EVIDENCE_REACH, last)
    for stop in _SENTENCE_END.finditer(text.folded, start, name[0]):
        start = stop.end()
    if closing := _SENTENCE_END.search(text.folded, name[1], end):
        end = closing.end()
    sentence = text.folded[start:end]
    start, end = end - len(sentence.lstrip()), start + len(sentence.rstrip())
    return Evidence(text.as_written(start, end), part, start - first, end - first)
