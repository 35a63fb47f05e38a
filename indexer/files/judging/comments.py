"""Tables that hold both a post and its comments in a row."""

import re
from collections.abc import Iterator

from indexer.files.judging.guesses import is_author
from indexer.files.judging.sample import Column, Finding, Sample
from indexer.files.judging.texts import is_body, is_title
from indexer.files.judging.times import best_time

_OF_A_COMMENT = re.compile(r"comment|reply|评论|回复")
_REPLY = re.compile(r"comment|reply|answer|评论|回复|回帖|回答|跟帖|热评")
_REPEATED = 0.7


def beside_their_post(sample: Sample) -> Iterator[Finding]:
    """The comment is the article, with its own time and author."""

    def comments_own(field: str) -> list[Column]:
        columns = [] if sample.is_chosen(field) else sample.of(field) + sample.free
        return [each for each in columns if each.says(_OF_A_COMMENT)]

    bodies = sample.of("content")
    if not bodies or bodies[0].says(_OF_A_COMMENT) or bodies[0].variety > _REPEATED:
        return
    texts = (each for each in comments_own("content") if each.variety > bodies[0].variety)
    if text := next((each for each in texts if is_body(each, sample)), None):
        time = best_time(comments_own("published_at"))
        author = next(filter(is_author, comments_own("author")), None)
        for field, column in (("content", text), ("published_at", time), ("author", author)):
            if column and column not in sample.of(field)[:1]:
                yield Finding.guess(column, field)


def replies_as_titles(sample: Sample) -> Iterator[Finding]:
    """A reply is as short as a headline."""
    for column in sample.free_for("title"):
        if column.says(_REPLY) and is_title(column, sample):
            yield Finding(column.name, "title", False, "")
