"""How an index files its articles for placing: which bands they have, and as which terms."""

from base64 import b64encode
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from corpus.article import Article
from corpus.format1 import format1_sketches_of
from corpus.reprints.sketch import Sketch, sketches_of
from engine.store import IndexVersion
from indexer.writing.prepared import Prepared


@dataclass(frozen=True)
class Filing:
    index: IndexVersion

    def sketches_of(self, articles: Sequence[Article]) -> list[Sketch]:
        return format1_sketches_of(articles) if self._is_format1 else sketches_of(articles)

    def sketches_in(self, prepared: Sequence[Prepared]) -> list[Sketch]:
        if self._is_format1:
            return format1_sketches_of([each.article() for each in prepared])
        return [each.sketch for each in prepared]

    def terms_of(self, bands: Collection[int]) -> list[int] | list[str]:
        """Formats 1 and 2 keep numbers, which are slow to look up by the thousand."""
        as_words = self.index.mappings["properties"]["bands"]["type"] == "keyword"
        return band_words(bands) if as_words else list(bands)

    @property
    def _is_format1(self) -> bool:
        return bool(self.index.meta["fingerprints"] == 1)


def band_words(bands: Collection[int]) -> list[str]:
    """Eight letters for the low 48 bits of each. Two that collide only cost a needless read."""
    low_bytes = np.fromiter(bands, "<i8", len(bands)).view(np.uint8).reshape(-1, 8)[:, :6]
    letters = np.frombuffer(b64encode(low_bytes.tobytes()), "S8")
    return [*map(bytes.decode, letters.tolist())]
