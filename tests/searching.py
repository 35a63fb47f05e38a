"""Invented articles, and ways to read a search to its end."""

import random
from datetime import UTC, datetime, timedelta

from corpus.article import Article
from search.paging.results import search_page
from search.query.criteria import Search

NOON = datetime(2025, 3, 1, 4, tzinfo=UTC)
# Characters that folding leaves alone, and that no test searches for.
_FILLER = (
    "山川林田禾米竹木石火土金日月星光春夏秋冬晨昏南北左右高低"
    "深浅青白紫黄牛羊虎鹿燕雀松柏桃李杏梅舟帆井泉沙岩峰谷"
)


def prose(seed, length=120):
    """Text that has nothing in common with that of another seed."""
    return "".join(random.Random(str(seed)).choices(_FILLER, k=length))


def story(seed, copies=1, words="云溪", minutes=0, **fields):
    """Verbatim copies of one text, a minute apart."""
    return [
        Article(
            id=f"{seed}-{number}",
            content=f"{words}，{prose(seed)}",
            **{"published_at": NOON + timedelta(minutes=minutes + number)} | fields,
        )
        for number in range(copies)
    ]


def pages_of(service, size=20, **criteria):
    search = Search(**criteria)
    pages = [search_page(service, search, size)]
    while pages[-1].has_next:
        pages.append(search_page(service, search, size, pages[-1].next_cursor))
    return pages


def hits_of(service, size=100, **criteria):
    return [hit for page in pages_of(service, size, **criteria) for hit in page.hits]


def ids_of(service, **criteria):
    return {hit.id for hit in hits_of(service, **{"dedup": "off"} | criteria)}
