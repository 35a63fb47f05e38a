"""Whether two articles are versions of one. `identities.py` says which test applies."""

import re
from datetime import timedelta

from corpus.article import Article, hashed_id, key_of
from corpus.text.matching import FIELD_BREAK

_TELLING_CHARS = 3000
_RELATED = 0.3
_TOUCHED_UP = 0.9
_SHORTEST_TO_EXTEND = 20
_SHORTEST_TO_TOUCH_UP = 200
# A bulletin that is repeated after this long is another day's.
_ONE_ISSUE = timedelta(hours=12)
_HOST = re.compile(r"https?://(?:www\.|m\.)?([^/?#]+)", re.I)
_PARAMETERS = re.compile(r"[?#].*", re.DOTALL)


def page_key_of(article: Article) -> int | None:
    """What a page keeps when it is crawled again. Many articles may share a URL alone."""
    return key_of(f"{article.url}\n{article.title}") if article.url and article.title else None


def body_key_of(title: str, body: str) -> int:
    """From folded text. The title counts only where there is no body."""
    return key_of("".join(body.split()) or FIELD_BREAK + "".join(title.split()))


def scoped_id(article: Article, given: str) -> str:
    """The given id within the article's source or, if it names none, its site."""
    return hashed_id("within", article.source or _site_of(article) or "", given)


def plain_link(url: str | None) -> str:
    """Without the parameters, which some sites sign anew for each visit."""
    return _PARAMETERS.sub("", url or "")


def told_by(article: Article) -> tuple[str | None, ...]:
    """All that a derived id is made of, but for the time."""
    return article.title, article.content, article.source, article.author, article.url


def has_same_text(new: Article, old: Article) -> bool:
    return (new.title, new.content) == (old.title, old.content)


def is_of_another_source(new: Article, old: Article) -> bool:
    if new.source and old.source:
        return new.source != old.source
    sites = {_site_of(new), _site_of(old)}
    return len(sites - {None}) == 2


def is_of_one_feed(new: Article, old: Article) -> bool:
    return new.source == old.source and not _contradict(new, old, "category")


def is_recognisable(new: Article, old: Article) -> bool:
    """For two with one id. Notices share a form, so the more else differs, the less text may."""
    is_retitled = new.title != old.title
    if new.title and not is_retitled and _is_same_moment(new, old):
        return True
    if not _is_one_issue(new, old) or (
        is_retitled and _contradict(new, old, "published_at", "url")
    ):
        least = _TOUCHED_UP
    else:
        least = _RELATED
    if is_retitled:  # Two items' bodies may be one footer.
        return _overlap(new.title + new.content, old.title + old.content) >= least
    return _overlap(new.content, old.content) >= least


def is_reissue(new: Article, old: Article) -> bool:
    """For two items of a feed with one heading and two ids: whether only the id need be new."""
    if _contradict(new, old, "author"):
        return False
    is_same_link = plain_link(new.url) == plain_link(old.url)
    if not has_same_text(new, old):
        # The parameters may be all that names a page, so the text must bear the title out.
        is_alike = is_same_link and not is_wholly_different(new, old)
        is_touched_up = new.url == old.url or _overlap(new.content, old.content) > _TOUCHED_UP
        return bool(new.url) and _is_same_moment(new, old) and is_alike and is_touched_up
    if new.url and new.url == old.url:
        return True
    return _is_same_moment(new, old) or (is_same_link and _is_one_issue(new, old))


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


def _site_of(article: Article) -> str | None:
    return found[1].lower() if (found := _HOST.match(article.url or "")) else None


def _is_same_moment(new: Article, old: Article) -> bool:
    return bool(new.published_at) and new.published_at == old.published_at and not new.date_only


def _is_one_issue(new: Article, old: Article) -> bool:
    if not (new.published_at and old.published_at):
        return True
    return abs(new.published_at - old.published_at) < _ONE_ISSUE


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
