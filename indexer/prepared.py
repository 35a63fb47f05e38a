"""The work on an article that needs no engine, and so runs outside the write lease."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import orjson
from more_itertools import chunked

from corpus.article import Article
from corpus.document import documents_of
from corpus.sketch import Sketch, sketches_of
from corpus.tone.model import shipped_model
from corpus.words import Segmenter

# Importing it from `engine` would have every worker load the client.
Json = dict[str, Any]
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

    def differs_from(self, stamps: Json) -> bool:
        other_origin = self.origin is not None and self.origin != stamps.get("origin", {})
        return other_origin or self.digest != stamps.get("digest")

    def finished(self, fields: Json) -> bytes:
        """The document with the writer's fields added, without parsing it again."""
        return self.document[:-1] + b"," + orjson.dumps(fields)[1:]

    def amended(self, fields: Json) -> "Prepared":
        """With these fields in place of its own. This does parse the document."""
        return self._replace(document=orjson.dumps(orjson.loads(self.document) | fields))

    def article(self) -> Article:
        return Article.model_validate_json(self.document)


def prepare_all(articles: Sequence[Article], segmenter: Segmenter) -> list[Prepared]:
    prepared: list[Prepared] = []
    for some in chunked(articles, _ARTICLES_AT_ONCE):
        documents = documents_of(some, segmenter, shipped_model().guesses(some))
        prepared += map(_prepared, documents, sketches_of(some))
    return prepared


def prepare(article: Article, segmenter: Segmenter) -> Prepared:
    return prepare_all([article], segmenter)[0]


def _prepared(document: Json, sketch: Sketch) -> Prepared:
    return Prepared(sketch.id, document["digest"], sketch, orjson.dumps(document))
