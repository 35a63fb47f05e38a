"""Invented articles for the tests of stories."""

import random
from datetime import UTC, datetime, timedelta

from corpus.article import Article
from corpus.reprints.grouping import Decisions, group
from corpus.reprints.sketch import sketch_of

DAY = 24 * 60
START = datetime(2024, 5, 1, tzinfo=UTC)
_CHARACTERS = [chr(point) for point in range(0x4E00, 0x5E00)]


def prose(seed, length=300):
    """Text that shares nothing with the text of another seed."""
    return "".join(random.Random(seed).choices(_CHARACTERS, k=length))


def article(article_id, content, minute=0, **fields):
    moment = START + timedelta(minutes=minute)
    return Article(id=article_id, content=content, published_at=moment, **fields)


def copies(name, count, first_minute=0):
    """One text under `name0`, `name1` and so on, each with a few words of its own at the end."""
    return [
        article(f"{name}{n}", prose(name, 120) + prose(f"{name}{n}", 6), first_minute + n)
        for n in range(count)
    ]


def drifting(name, count):
    """Each is a reprint of the one before, and the last has nothing in common with the first."""
    text, title = prose(name, 600 + 100 * count), prose(f"{name} title", 12)
    return [
        article(f"{name}{n}", text[100 * n : 100 * n + 600] + title, n, title=title)
        for n in range(count)
    ]


def news(content, title, **fields):
    return {"title": title, "content": content} | fields


def post(content, **fields):
    return {"content": content} | fields


def stories_of(articles):
    stories = group(map(sketch_of, articles), Decisions())
    return sorted([sketch.id for sketch in story] for story in stories)


def count_stories(*fields):
    return len(stories_of(article(str(n), **{"minute": n} | each) for n, each in enumerate(fields)))
