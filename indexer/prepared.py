"""The work on an article that needs no engine, and so runs outside the write lease."""

from collections.abc import Sequence
from typing import NamedTuple

import orjson

from corpus.article import Article
from corpus.document import document_of
from corpus.sketch import Sketch, sketch_of
from corpus.tone import Tone
from corpus.tone.model import shipped_model
from corpus.words import Segmenter
from engine.connection import Json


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
    guessed = zip(articles, shipped_model().guesses(articles), strict=True)
    return [prepare(article, segmenter, guess) for article, guess in guessed]


def prepare(article: Article, segmenter: Segmenter, guess: Tone | None = None) -> Prepared:
    """`guess` is the shipped model's, where the caller has it."""
    document = document_of(article, segmenter, guess)
    return Prepared(article.id, document["digest"], sketch_of(article), orjson.dumps(document))
