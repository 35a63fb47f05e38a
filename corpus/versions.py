"""Whether two articles without a trusted id are versions of one."""

from corpus.article import Article, key_of

_TELLING_CHARS = 3000
_RELATED = 0.3
_TOUCHED_UP = 0.9
_SHORTEST_TO_EXTEND = 20
_SHORTEST_TO_TOUCH_UP = 200


def page_key_of(article: Article) -> int | None:
    """What a page keeps when it is crawled again. Many articles may share a URL alone."""
    return key_of(f"{article.url}\n{article.title}") if article.url and article.title else None


def is_recrawl(new: Article, old: Article, *, is_crowded: bool) -> bool:
    """For two with one URL and title. The page is crowded if others share it, as comments do."""
    if _contradict(new, old, "source", "author"):
        return False
    is_same_time = not _contradict(new, old, "published_at")
    if not is_crowded:
        return is_same_time or not is_wholly_different(new, old)
    shorter, longer = sorted((new.content, old.content), key=len)
    is_extended = len(shorter) >= _SHORTEST_TO_EXTEND and longer.startswith(shorter)
    is_long = len(shorter) >= _SHORTEST_TO_TOUCH_UP
    return is_same_time and (is_extended or (is_long and _overlap(shorter, longer) > _TOUCHED_UP))


def is_edit(new: Article, old: Article) -> bool:
    """For two with one number, which may be an id, or a row number of two files."""
    if _contradict(new, old, "url"):
        return False
    if new.url and old.url and new.url.rstrip("/").count("/") > 2:
        return True
    if _contradict(new, old, "source", "author"):
        return False
    if new.content and new.content == old.content:
        return True
    is_same_time = not _contradict(new, old, "published_at")
    if new.title or old.title:
        return new.title == old.title and (is_same_time or not is_wholly_different(new, old))
    return is_same_time and not is_wholly_different(new, old)


def is_wholly_different(new: Article, old: Article) -> bool:
    if new.content and old.content:
        return _overlap(new.content, old.content) < _RELATED
    return _overlap(new.title + new.content, old.title + old.content) < _RELATED


def _contradict(one: Article, other: Article, *fields: str) -> bool:
    pairs = ((getattr(one, field), getattr(other, field)) for field in fields)
    return any(a and b and a != b for a, b in pairs)


def _overlap(one: str, other: str) -> float:
    """The share of the shorter text's trigrams that the longer has."""
    if one in other or other in one:
        return 1
    a, b = (
        {text[at : at + 3] for at in range(max(1, min(len(text), _TELLING_CHARS) - 2))}
        for text in (one, other)
    )
    return len(a & b) / min(len(a), len(b))
