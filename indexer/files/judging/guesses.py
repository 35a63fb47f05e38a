"""The link, the author and the source among columns whose names are on no list."""

import re
from collections.abc import Iterator

from indexer.files.judging.sample import Column, Finding, Sample
from indexer.files.shapes import is_device, is_label, is_link, is_media, is_outlet

_NEARLY_ALL = 0.9
_LINK = re.compile(r"(?:url|link|href|链接|地址|网址)$")
_OTHER_LINK = re.compile(
    r"avatar|\bface\b|pic|img|image|photo|thumb|cover|icon|audio|music|download|user|author|profile"
    r"|home|site|space|next|refer|头像|图|封面|音|下载|用户|作者|博主|发布者|账号|主页|网站|贴吧"
)
_AUTHOR = re.compile(
    r"(?:author|user|owner|poster|creator|writer|reporter|blogger|member|account|\bup|\bu)"
    r"(?:s| info)?(?: ?(?:display |screen |nick ?)?name)?$"
    r"|nick(?: ?name)?$|(?:display|screen) name$"
    r"|(?:作者|用户|博主|楼主|答主|记者|账号|帐号|up 主"
    r"|[发评留回来投][布表帖文论言复答信诉][者人]|zuozhe)"
    r"(?:名|名称|名字|姓名)?$|昵称$"
)
_BARE_NAME = re.compile(r"^(?:name|姓名|名字)$")
_SOURCE = re.compile(
    r"(?:source|publisher|outlet|media|site|newspaper|press|\bfrom|\bsrc|\borigin|\bmp|\bgzh|laiyuan)"
    r"(?: ?name)?$|(?:来源|出处|媒体|网站|报纸|报刊|刊物|公众号|发布机构|发布单位)(?:名|名称)?$"
)
_NO_NAME = re.compile(r"\b(?:at|ip|data|reply|like[ds]?)\b|艾特|提及|点赞|数据")


def link(sample: Sample) -> Iterator[Finding]:
    pages = [
        column
        for column in sample.free_for("url")
        if column.share(is_link) >= _NEARLY_ALL
        and column.share(is_media) < 1 - _NEARLY_ALL
        and column.fill > 0.5
        and not column.says(_OTHER_LINK)
        and (column.says(_LINK) or column.variety >= _NEARLY_ALL)
    ]
    if pages:
        yield Finding.guess(max(pages, key=lambda each: (each.fill, each.variety)), "url")


def author(sample: Sample) -> Iterator[Finding]:
    names = list(filter(is_author, sample.free_for("author")))
    if names and (sample.of("title") or sample.of("content")):
        # A handle and a nickname may both be there.
        yield Finding.guess(max(names, key=lambda each: each.length > 1), "author")


def is_author(column: Column) -> bool:
    """A name alone could be a place or a tag, so the column's name has to agree."""
    is_called_so = column.says(_AUTHOR) or (column.says(_BARE_NAME) and column.length <= 8)
    return is_called_so and not column.says(_NO_NAME) and column.share(is_label) > 0.7


def source(sample: Sample) -> Iterator[Finding]:
    outlets = [
        column
        for column in sample.free_for("source")
        if column.share(is_label) >= _NEARLY_ALL
        and column.share(is_device) < 0.2
        and not column.says(_NO_NAME)
        and (column.says(_SOURCE) or (column.is_nameless and column.share(is_outlet) > 0.5))
    ]
    if outlets:
        yield Finding.guess(max(outlets, key=lambda each: each.share(is_outlet)), "source")
