"""The origin that a text credits: in a dateline (云溪网4月17日电), or after 来源：."""

import re
from collections.abc import Iterator
from itertools import filterfalse

_HEAD_CHARS = 240
_TAIL_CHARS = 160

_NAME = r"[0-9A-Za-z一-鿿]"
_STATING = ("来源", "转自", "转载自", "出处")
# Only where a line or a bracket opens: elsewhere it is 图片来源 or a copyright notice.
_STATED = re.compile(
    r"(?:^|[\n（(【\[|｜]|(?<![图片料据]) )\s*(?:本文|文章|稿件|新闻|内容|原文)?"
    rf"(?:来源于|{'|'.join(_STATING)})\s*[:：|｜]\s*(?:微信公众号|公众号)?[“《@]?"
    rf"(?P<name>{_NAME}{{2,16}}?)(?=作者|记者|阅读原文|等|编辑|责任编辑|\d{{4}}[-年]|[^0-9A-Za-z一-鿿，。、.:]|。?$)"
)
_DATELINE = re.compile(
    rf"(?:^|[\n】）)。])\s*(?P<name>{_NAME}{{1,10}}?(?:客户端|在线|新闻|[网社报]))(?!网|客户端)"
    r"(?:[（(][^）)\n]{1,24}[）)])?\s?(?:[一-鿿]{0,8}\s?\d{1,2}月\d{1,2}日\s?[电讯]|[电讯](?=[\s（(:：])|讯)"
    r"(?![话视影梯力动子池费商信网邮告问息])"
)
_NOBODY = re.compile(
    r"本[报网社站台文]|据|记者|综合|整理|原创|未知|不详|.*(?:整理|截图|供图|照片)$"
    r"|(?:网络|互联网|[早晚商日快时晨]报|(?:微信)?公众?(?:订阅)?号|微博文章)$"
)


def credited_origin(content: str) -> str | None:
    """As the text writes it. A dateline comes first: 来源 often names just the last to reprint."""
    return next(filterfalse(_NOBODY.match, _names_in(content)), None)


def _names_in(content: str) -> Iterator[str]:
    """Most texts lack the patterns' words, which is far sooner seen than a pattern is tried."""
    head = content[:_HEAD_CHARS]
    if "电" in head or "讯" in head:
        yield from (found["name"] for found in _DATELINE.finditer(head))
    for start, stop in ((0, _HEAD_CHARS), (max(len(content) - _TAIL_CHARS, 0), len(content))):
        reach = stop + _TAIL_CHARS
        if any(map(content[start:reach].__contains__, _STATING)):
            stated = _STATED.finditer(content, start, reach)
            yield from (found["name"] for found in stated if found.start() < stop)
