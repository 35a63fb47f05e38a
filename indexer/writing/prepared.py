"""The work on an article that needs no engine, and so runs outside the write lease."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import orjson
from more_itertools import chunked

from corpus.article import Article
from corpus.document import documents_of
from corpus.reprints import is_reprint
from corpus.reprints.grouping import Decisions, group
from corpus.reprints.sketch import Sketch, sketches_of
from corpus.text.words import Segmenter
from corpus.tone.model import shipped_model
from engine.connection import Json
from indexer.subjects.roster import Judged, Roster

# Enough for each step to get into its stride, and few enough for their words to stay in the cache.
_ARTICLES_AT_ONCE = 128


class Prepared(NamedTuple):
    """Small and quick to pickle: it crosses from worker processes to the writer."""

    id: str
    digest: str
    sketch: Sketch
    document: bytes
    origin: Json | None = None
    """The import that this version is from, or empty for none. With None, any will do."""
    revised: int | None = None
    """Of a copy from another index. A correction changes it, and neither of the stamps above."""
    judged: Judged | None = None
    """What it says of the subjects. Without this, it is judged when it is stored."""
    verdicts: tuple[tuple[Sketch, bool], ...] = ()
    """Whether it reprints these earlier articles of its batch. Placing need not ask again."""

    def differs_from(self, stamps: Json) -> bool:
        other_origin = self.origin is not None and self.origin != stamps.get("origin", {})
        return other_origin or bool(self.revised) or self.digest != stamps.get("digest")

    def finished(self, fields: Json) -> bytes:
        """The document with the writer's fields added, without parsing it again."""
        return self.document[:-1] + b"," + orjson.dumps(fields)[1:]

    def amended(self, fields: Json) -> "Prepared":
        """With these fields in place of its own. This does parse the document."""
        return self._replace(document=orjson.dumps(orjson.loads(self.document) | fields))

    def article(self) -> Article:
        return Article.model_validate_json(self.document)


def prepare_all(
    articles: Sequence[Article], segmenter: Segmenter, roster: Roster | None = None
) -> list[Prepared]:
    prepared: list[Prepared] = []
    for some in chunked(articles, _ARTICLES_AT_ONCE):
        documents = documents_of(some, segmenter, shipped_model().guesses(some))
        judged = roster.judge(some) if roster and roster.subjects else [None] * len(some)
        prepared += map(_prepared, documents, sketches_of(some), judged)
    return prepared


def prepare(article: Article, segmenter: Segmenter) -> Prepared:
    return prepare_all([article], segmenter)[0]


def with_verdicts(batch: Sequence[Prepared]) -> list[Prepared]:
    """Groups the batch on its own, which asks the reprint rule much of what placing will.

    Posts are left out: they are quick to compare, and a flood's are compared with stored ones.
    """
    verdicts: dict[Sketch, list[tuple[Sketch, bool]]] = defaultdict(list)

    def noting(earlier: Sketch, later: Sketch) -> bool:
        verdict = is_reprint(earlier, later)
        verdicts[later].append((earlier, verdict))
        return verdict

    group((each.sketch for each in batch if not each.sketch.post), Decisions(), noting)
    return [each._replace(verdicts=tuple(verdicts[each.sketch])) for each in batch]


def changing_among(batch: Sequence[Prepared], stored: Mapping[str, Json]) -> list[Prepared]:
    """Those that are not stored as they are. An id's last article counts."""
    latest = {each.id: each for each in batch}.values()
    return [each for each in latest if each.differs_from(stored.get(each.id, {}))]


def _prepared(document: Json, sketch: Sketch, judged: Judged | None) -> Prepared:
    return Prepared(sketch.id, document["digest"], sketch, orjson.dumps(document), judged=judged)
