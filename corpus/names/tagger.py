"""The tagger: a linear-chain conditional random field over hashed features."""

import io
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import accumulate
from typing import Self

import numpy as np
from more_itertools import constrained_batches
from numpy.typing import NDArray

from corpus.names.chains import LABELS, Chains, Scores, Span, spans_of
from corpus.names.features import buckets_of
from corpus.text.folding import fold

SHIPPED_WEIGHTS = files("corpus.names") / "weights.npz"
# Enough to share the cost of NumPy's calls, and few enough to stay in the CPU's cache.
_CHARS_AT_ONCE = 30_000
GAP = "\n\n"
"""Between joined texts. Features reach two words, so no text sees its neighbour."""


@dataclass(frozen=True, eq=False)
class Tagger:
    weights: NDArray[np.int8]
    """A row for each bucket, and a column for each label."""
    transitions: Scores

    def spans_in_each(self, texts: Iterable[str]) -> Iterator[list[Span]]:
        """The names of each text, in order. Many texts at once are far faster than one by one."""
        for batch in constrained_batches(texts, _CHARS_AT_ONCE, strict=False):
            yield from self._spans_in_batch(batch)

    def _spans_in_batch(self, texts: Sequence[str]) -> list[list[Span]]:
        folded = fold(GAP.join(["", *texts, ""]))
        scores = np.zeros((len(folded), LABELS), dtype=np.int16)
        for buckets in buckets_of(folded):
            scores += self.weights.take(buckets, axis=0)
        labels = Chains.of(folded).best_labels(scores.astype(np.float32), self.transitions)
        starts = list(accumulate((len(text) + len(GAP) for text in texts), initial=len(GAP)))
        found: list[list[Span]] = [[] for _ in texts]
        for start, end, kind in spans_of(labels):
            owner = bisect_right(starts, start) - 1
            found[owner].append(Span(start - starts[owner], end - starts[owner], kind))
        return found

    def to_bytes(self) -> bytes:
        used = self.weights.any(axis=1)
        packed = io.BytesIO()
        np.savez_compressed(
            packed, used=np.packbits(used), rows=self.weights[used], transitions=self.transitions
        )
        return packed.getvalue()

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        with np.load(io.BytesIO(packed)) as arrays:
            used = np.unpackbits(arrays["used"]).astype(bool)
            weights = np.zeros((len(used), LABELS), dtype=np.int8)
            weights[used] = arrays["rows"]
            return cls(weights, arrays["transitions"])


@cache
def shipped_tagger() -> Tagger:
    return Tagger.from_bytes(SHIPPED_WEIGHTS.read_bytes())
