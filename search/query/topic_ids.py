"""A topic's id: one of its articles, and the search among whose stories it was found.

Topics follow the query, so the id carries the query along. Any search can then be narrowed to the
topic without changing what the topic is.
"""

import base64
from collections.abc import Iterable

from pydantic import TypeAdapter

from corpus.errors import InputError
from search.query.criteria import Search

_PARTS = TypeAdapter(tuple[str, Search])
_NOT_ABOUT_MATCHING = {"sort", "dedup", "max_distance"}


def topic_ids_of(article_ids: Iterable[str], search: Search) -> list[str]:
    # A request may be a subclass, with a size or a format.
    matching = Search.model_fields.keys() - _NOT_ABOUT_MATCHING
    among = Search.model_validate(search.model_dump(include=matching))
    stated = (_PARTS.dump_json((each, among), exclude_defaults=True) for each in article_ids)
    return [base64.urlsafe_b64encode(each).decode().rstrip("=") for each in stated]


def parts_of(topic_id: str) -> tuple[str, Search]:
    try:
        article_id, among = _PARTS.validate_json(base64.urlsafe_b64decode(f"{topic_id}=="))
        if not among.topic:
            return article_id, among
    except ValueError:
        pass
    raise InputError("This is not a topic's id. Send an `id` from a list of topics unchanged.")
