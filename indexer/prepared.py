"""The work on an article that needs no engine, and so runs outside the write lease."""

from typing import NamedTuple

import orjson

from corpus.article import Article
from corpus.document import document_of
from corpus.sketch import Sketch, sketch_of
from corpus.words import Segmenter
from engine.connection import Json


class Prepared(NamedTuple):
    """Small and quick to pickle: it crosses from worker processes to the writer."""

    id: str
    digest: str
    sketch: Sketch
    document: bytes

    def finished(self, fields: Json) -> bytes:
        """The document with the writer's fields added, without parsing it again."""
        return self.document[:-1] + b"," + orjson.dumps(fields)[1:]

    def amended(self, fields: Json) -> "Prepared":
        """With these fields in place of its own. This does parse the document."""
        return self._replace(document=orjson.dumps(orjson.loads(self.document) | fields))

    def article(self) -> Article:
        return Article.model_validate_json(self.document)


def prepare(article: Article, segmenter: Segmenter) -> Prepared:
    document = document_of(article, segmenter)
    return Prepared(article.id, document["digest"], sketch_of(article), orjson.dumps(document))
