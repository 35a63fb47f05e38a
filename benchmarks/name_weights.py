"""Makes the shipped weights of the name tagger. The same data gives the same file."""

import gzip
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import typer
from more_itertools import chunked
from scipy import sparse

from corpus.names.chains import LABELS, MAY_FOLLOW, OUTSIDE, Chains, Kind, Span, labels_of
from corpus.names.features import BUCKETS, buckets_of
from corpus.names.tagger import GAP, SHIPPED_WEIGHTS, Tagger
from corpus.text.folding import fold

Data = Annotated[Path, typer.Argument(exists=True, help="Holds names/.")]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["PER", "name"], "person"),
    **dict.fromkeys(["ORG", "company", "government", "organization"], "organisation"),
    **dict.fromkeys(["LOC", "address", "scene"], "place"),
}
_SEEDED_SHARE = 0.6
_PASSES = 8
_SENTENCES_A_STEP = 64
_RATE = 0.3
_DAMPING = 0.1
# Hiding features at random makes the context learn what a known name would otherwise decide.
_HIDDEN_SHARE = 0.3
# Weights are stored as whole numbers of this unit. Rows that stay small are dropped.
_UNIT = 0.05
_NEGLIGIBLE = 0.075


class Sentence(NamedTuple):
    text: str
    spans: list[Span]


def sentences_in(data: Path, name: str) -> list[Sentence]:
    with gzip.open(data / "names" / f"{name}.jsonl.gz") as lines:
        rows = [json.loads(line) for line in lines]
    return [
        Sentence(
            row["text"],
            [Span(*span, _KINDS[kind]) for *span, kind in row["entities"] if kind in _KINDS],
        )
        for row in rows
    ]


class _Batch:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        folded = fold("".join(each.text + GAP for each in sentences))
        self.labels = np.concatenate(
            [labels_of(each.spans, len(each.text + GAP)) for each in sentences]
        )
        self.chains = Chains.of(folded)
        buckets = np.stack(list(buckets_of(folded)), axis=1)
        self.buckets, columns = np.unique(buckets, return_inverse=True)
        self._columns = columns.astype(np.int32)

    def features(self, random: np.random.Generator) -> sparse.csr_array:
        """A row for each character, and a column for each of `buckets`."""
        size, width = self._columns.size, self._columns.shape[1]
        shown = random.random(size, dtype=np.float32) >= _HIDDEN_SHARE
        values = shown / np.float32(1 - _HIDDEN_SHARE)
        return sparse.csr_array((values, self._columns.ravel(), np.arange(0, size + 1, width)))

    def gradients(self, scores: np.ndarray, transitions: np.ndarray) -> tuple[np.ndarray, ...]:
        """Of the labels' log-likelihood, by the forward-backward algorithm."""
        odds = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=np.float64)
        moves = np.exp(transitions) * MAY_FOLLOW
        # What lies between clauses is never stepped on, and so stays outside.
        forward = np.zeros_like(odds)
        forward[:, OUTSIDE] = 1
        backward = forward.copy()
        for places in self.chains.steps:
            forward[places] = _shares(forward[places - 1] @ moves * odds[places])
        for places in reversed(self.chains.steps):
            backward[places] = _shares(backward[places + 1] @ moves.T * odds[places])
        arriving = np.roll(forward, 1, axis=0)
        joint = arriving @ moves * backward
        totals = joint.sum(axis=1, keepdims=True)
        seen = np.eye(LABELS)[self.labels]
        of_moves = np.roll(seen, 1, axis=0).T @ seen - (arriving / totals).T @ backward * moves
        return (seen - joint / totals).astype(np.float32), of_moves


class _Learner:
    """Weights that follow AdaGrad, with one rate for each row."""

    def __init__(self, rows: int) -> None:
        self.weights = np.zeros((rows, LABELS), dtype=np.float32)
        self._squares = np.full(rows, _DAMPING, dtype=np.float32)

    def learn(self, rows: np.ndarray, gradient: np.ndarray) -> None:
        self._squares[rows] += np.einsum("ij,ij->i", gradient, gradient)
        self.weights[rows] += gradient * (_RATE / np.sqrt(self._squares[rows]))[:, None]


def recast(news: Sequence[Sentence], others: Sequence[Sentence]) -> list[Sentence]:
    """The news is decades old. These are its sentences again, about today's organisations."""
    random = np.random.default_rng(0)
    known = Path(__file__).with_name("name_seeds.txt").read_text(encoding="utf-8").split()
    labelled = sorted(
        {text[a:b] for text, spans in others for a, b, kind in spans if kind == "organisation"}
    )
    sentences = []
    for text, spans in news:
        if any(span.kind == "organisation" for span in spans):
            new, moved, done = "", [], 0
            for start, end, kind in spans:
                pool = known if random.random() < _SEEDED_SHARE else labelled
                name = (
                    pool[random.integers(len(pool))] if kind == "organisation" else text[start:end]
                )
                new += text[done:start] + name
                moved.append(Span(len(new) - len(name), len(new), kind))
                done = end
            sentences.append(Sentence(new + text[done:], moved))
    return sentences


def fitted(news: Sequence[Sentence], others: Sequence[Sentence]) -> Tagger:
    """`others` know today's firms, but label by other rules: a whole address is one place.

    So they also get weights of their own, which take up the difference and are thrown away.
    """
    random = np.random.default_rng(0)
    shared, apart, moves = _Learner(BUCKETS), _Learner(BUCKETS), _Learner(LABELS)
    batches = [
        (_Batch([sentences[at] for at in places]), learners)
        for sentences, learners in (
            ([*news, *recast(news, others)], [shared]),
            (others, [shared, apart]),
        )
        for places in chunked(random.permutation(len(sentences)), _SENTENCES_A_STEP)
    ]
    for _ in range(_PASSES):
        for batch, learners in (batches[at] for at in random.permutation(len(batches))):
            features = batch.features(random)
            weights = sum(each.weights.take(batch.buckets, axis=0) for each in learners)
            of_scores, of_moves = batch.gradients(features @ weights, moves.weights)
            of_weights = features.T @ of_scores
            for learner in learners:
                learner.learn(batch.buckets, of_weights)
            moves.learn(np.arange(LABELS), of_moves)
    telling = abs(shared.weights).max(axis=1, keepdims=True) >= _NEGLIGIBLE
    whole = (shared.weights * telling / _UNIT).round().clip(-127, 127)
    return Tagger(whole.astype(np.int8), moves.weights / _UNIT)


def main(data: Data, output: Path = Path(str(SHIPPED_WEIGHTS))) -> None:
    tagger = fitted(sentences_in(data, "msra-train"), sentences_in(data, "cluener-train"))
    print(f"Wrote {output.write_bytes(tagger.to_bytes()):,} bytes to {output}.")


def _shares(rows: np.ndarray) -> np.ndarray:
    return rows / rows.sum(axis=1, keepdims=True)


if __name__ == "__main__":
    typer.run(main)
