"""Columns whose names are on no list, and those with a known name that hold something else."""

import re
from collections.abc import Iterator

from corpus.columns import spelling_of
from indexer.files.cells import is_device, is_label, is_link, is_media, is_outlet, is_profile
from indexer.files.column_names import column_name
from indexer.files.judging.sample import Column, Finding, Sample
from phrases import say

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


_BARE_SOURCE = re.compile(r"^(?:source|来源|平台|platform)$")
_OF_WEIBO = re.compile(r"^(?:attitudes count|bid|mblogid)$")
_ATTACHMENT = re.compile(r"video|视频|article|文章|source")
_ACCOUNT_ID = re.compile(r"^(?:uid|(?:user|author|unique|用户|作者|账号) ?id|抖音号)$")
_SHORTEST_MACHINE_ID = 8


def device_as_source(sample: Sample) -> Iterator[Finding]:
    is_weibo = any(column.says(_OF_WEIBO) for column in sample.columns.values())
    for column in sample.doubtable("source"):
        devices = column.share(is_device)
        is_weibos_own = is_weibo and column.name == "source" and column.share(is_outlet) < 0.5
        # A maker of phones publishes news under its name too.
        is_telling = devices > (0.8 if sample.of("title") else 0.25)
        if column.says(_BARE_SOURCE) and (is_telling or is_weibos_own):
            yield Finding(
                column.name, "source", False, say("file.device", column=column_name(column.name))
            )


def links_to_elsewhere(sample: Sample) -> Iterator[Finding]:
    """Every post has an address, so a link that only some have is to what they attach."""
    for column in sample.doubtable("url"):
        filled = column.fill * column.share(lambda text: "." in text or text.isascii())
        is_attached = column.says(_ATTACHMENT) and not sample.of("title") and filled <= 0.5
        is_in_use = column is sample.of("url")[0] or sample.of("url")[0].fill < 1
        if is_in_use and (is_attached or not filled or column.share(is_media) > 0.5):
            yield Finding(
                column.name, "url", False, say("file.not_the_link", column=column_name(column.name))
            )


def profiles(sample: Sample) -> Iterator[Finding]:
    unnamed = [each for each in sample.free_for("url") if not each.says(_OTHER_LINK)]
    for column in sample.doubtable("url") + unnamed:
        if column.share(lambda text: is_link(text) and is_profile(text)) >= _NEARLY_ALL:
            yield Finding(
                column.name, "url", False, say("file.not_the_link", column=column_name(column.name))
            )


def anothers_id(sample: Sample) -> Iterator[Finding]:
    """A bare `id` is the row's own in a file of comments, and the account's in others."""
    named = sample.doubtable("id")
    if not named or spelling_of(named[0].name) != "id":
        return
    first, *others = named
    accounts = [each for each in sample.columns.values() if each.says(_ACCOUNT_ID)]
    is_an_account = any(first.cells == each.cells for each in accounts + sample.of("author"))
    if is_an_account or any(_is_surer(other, first, sample) for other in others):
        yield Finding(
            first.name, "id", False, say("file.anothers_id", column=column_name(first.name))
        )


def _is_surer(named: Column, bare: Column, sample: Sample) -> bool:
    texts = sample.of("content")[:1] or sample.of("title")[:1]
    if not texts or named.fill < 1 or _is_shared(named, texts[0]):
        return False
    if _is_shared(bare, texts[0]):
        return True
    if bare.share(lambda text: text.isdecimal() and len(text) < _SHORTEST_MACHINE_ID) == 1:
        return False  # Row numbers are passed over in any case.
    # 作品ID goes with 作品描述.
    is_namesake = spelling_of(texts[0].name).startswith(spelling_of(named.name).removesuffix("id"))
    is_in_link = any(
        all(text in link.cells.get(row, "") for row, text in named.cells.items())
        for link in sample.of("url")
    )
    is_handle = bare.share(lambda text: re.fullmatch(r"[\da-f-]{8,}", text, re.I)) < 1
    return is_namesake or (is_in_link and is_handle)


def _is_shared(ids: Column, texts: Column) -> bool:
    pairs = {(text, texts.cells.get(row)) for row, text in ids.cells.items()}
    return len(pairs) > 1.1 * len(set(ids.cells.values()))
