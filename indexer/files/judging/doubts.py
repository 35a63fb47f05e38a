"""Columns with a name that we know, which hold something else."""

import re
from collections.abc import Iterator

from corpus.columns import spelling_of
from indexer.files.judging.sample import Column, Finding, Sample
from indexer.files.messages import say
from indexer.files.shapes import is_device, is_media, is_outlet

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
            yield Finding(column.name, "source", False, say("device", column=column.name))


def links_to_elsewhere(sample: Sample) -> Iterator[Finding]:
    """Every post has an address, so a link that only some have is to what they attach."""
    for column in sample.doubtable("url"):
        filled = column.fill * column.share(lambda text: "." in text or text.isascii())
        is_attached = column.says(_ATTACHMENT) and not sample.of("title") and filled <= 0.5
        is_in_use = column is sample.of("url")[0] or sample.of("url")[0].fill < 1
        if is_in_use and (is_attached or not filled or column.share(is_media) > 0.5):
            yield Finding(column.name, "url", False, say("not_the_link", column=column.name))


def anothers_id(sample: Sample) -> Iterator[Finding]:
    """A bare `id` is the row's own in a file of comments, and the account's in others."""
    named = sample.doubtable("id")
    if not named or spelling_of(named[0].name) != "id":
        return
    first, *others = named
    accounts = [each for each in sample.columns.values() if each.says(_ACCOUNT_ID)]
    is_an_account = any(first.cells == each.cells for each in accounts + sample.of("author"))
    if is_an_account or any(_is_surer(other, first, sample) for other in others):
        yield Finding(first.name, "id", False, say("anothers_id", column=first.name))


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
