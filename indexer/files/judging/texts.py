"""The body and the title among columns whose names are on no list."""

import re
from collections.abc import Iterator

from corpus.engagement import count_of
from indexer.files.cells import has_sentence, holds_date
from indexer.files.column_names import column_name, listed
from indexer.files.judging.sample import Column, Finding, Sample
from phrases import say

_BODY = re.compile(
    r"(?:text|txt|contents?|body|digest|desc|description|summary|abstract|intro|introduction|brief"
    r"|excerpt|snippet|message|msg|article|answer|comment|review|reply|post|tweet|weibo|caption"
    r"|details?|正文|全文|内容|文本|文字|摘要|简介|导语|概要|描述|详情|评论|评价|留言|回复|回答"
    r"|弹幕|帖文|帖子|微博|博文|文章|[短长影点书]评|转发理由|转发语|neirong|zhengwen)"
    r"(?: (?:raw|full|long|html|plain|clean|cn|zh))?\W*\d*$"
)
_TITLE = re.compile(
    r"(?:title|headline|heading|question|标题|题名|题目|问题|主题|词条|biaoti)(?: ?(?:text|名称))?$"
)
_TITLE_OF_ANOTHER = re.compile(r"\bsub|music|song|job|topic|副|音乐|歌|话题|合集")
_NAME = re.compile(r"name$|名称?$|新闻|文章")
_SUMMARY = re.compile(r"desc|summary|abstract|摘要|描述")
_NOT_ITS_TEXT = re.compile(
    r"\b(?:user|author|owner|creator|profile)\b.*(?:desc|intro|title|headline)|\bbio\b|\bsign"
    r"|verif|reason|remark|\bnotes?$|address|location|agent|cookie|error|\btags?\b|keyword|topics"
    r"|(?:用户|作者|博主|个人|账号|up 主).*(?:简介|描述|介绍)|签名|认证|备注|地址|位置"
    r"|标签|关键|话题"
)
_BIOGRAPHY = re.compile(r"desc|intro|summary|简介|描述|介绍")
_OF_AN_ACCOUNT = re.compile(r"fans|follow|gender|\bsex\b|avatar|birthday|粉丝|关注|性别|头像|生日")
_OF_A_POST = re.compile(r"comment|repost|share|评论|转发|分享")
_COUNT_OF_POSTS = re.compile(r"(?:statuses|posts|videos|tweets|answer) count|(?:微博|作品|笔记)数")
_OF_A_THREAD = re.compile(
    r"^(?:详细|详情|主楼|首帖|帖子|问题)(?:内容|正文|描述|详情|补充)$|^(?:详情|主楼|首帖)$"
    r"|^(?:(?:thread|post|question) )?(?:details?|body)$|^(?:thread|post) (?:text|content)$"
)
_LONGEST_THREAD_TITLE = 40
_SENTENCE_WORDS = 12
_HEADLINE_WORDS = range(6, 60)


def body(sample: Sample) -> Iterator[Finding]:
    """Also in place of a summary, beside which the whole text stands under an unknown name."""
    # Beside a title of its own, a few words are a label. Beside a shared one, they are a reply.
    least = 5.0 if any(each.variety > 0.7 for each in sample.of("title")[:1]) else 0.0
    if named := sample.of("content"):
        if not (sample.doubtable("content") and named[0].says(_SUMMARY)):
            return
        least = max(2 * named[0].length, 5 * _SENTENCE_WORDS)
    texts = [each for each in sample.free if each.length > least and is_body(each, sample)]
    if texts:
        longest = max(texts, key=lambda each: each.length * each.fill * (1 + each.says(_BODY)))
        yield Finding.guess(longest, "content")


def headline_as_body(sample: Sample) -> Iterator[Finding]:
    """A forum's list calls a thread's headline 内容, and its text 详细内容 or the like."""
    named = sample.doubtable("content")
    if not named or sample.of("title") or named[0].length > _LONGEST_THREAD_TITLE:
        return
    short, *others = named
    for text in others + sample.free:
        if text.says(_OF_A_THREAD) and text.length > 1.5 * short.length:
            yield Finding.guess(text, "content")
            yield Finding(short.name, "content", False, "")
            yield Finding.guess(short, "title")
            return


def is_body(column: Column, sample: Sample) -> bool:
    if column.says(_NOT_ITS_TEXT) or column.share(lambda text: count_of(text) is not None) > 0.5:
        return False
    if column.says(_BODY):
        return column.length >= 2
    # A report's cover sheet has sentences too, but no field of an article beside them.
    if sample.is_sheet and not sample.layout.candidates:
        return False
    is_prose = column.length >= _SENTENCE_WORDS * (1 if column.share(has_sentence) > 0.3 else 3)
    return is_prose and column.fill >= 0.5 and column.variety > 0.3


def title_by_name(sample: Sample) -> Iterator[Finding]:
    titles = [
        column
        for column in sample.free_for("title")
        if column.says(_TITLE)
        and not (column.says(_TITLE_OF_ANOTHER) or column.says(_NOT_ITS_TEXT))
        and 4 <= column.length < _HEADLINE_WORDS.stop
    ]
    if titles:
        yield Finding.guess(max(titles, key=lambda each: each.fill), "title")


def title_by_values(sample: Sample) -> Iterator[Finding]:
    """A few words are too often something else for the values alone to decide."""
    titles = [each for each in sample.free_for("title") if is_title(each, sample)]
    if titles and (sample.of("content") or sample.of("published_at") or sample.of("url")):
        yield Finding.guess(max(titles, key=lambda each: each.length), "title")


def is_title(column: Column, sample: Sample) -> bool:
    return (
        int(column.length) in _HEADLINE_WORDS
        and min(column.variety, column.fill) > 0.8
        and column.share(lambda text: text.endswith("。") or holds_date(text)) < 0.3
        and not (column.says(_TITLE_OF_ANOTHER) or column.says(_NOT_ITS_TEXT))
        and (
            column.is_nameless
            or column.length >= _SENTENCE_WORDS
            or (column.says(_NAME) and not sample.of("content"))
        )
    )


def as_accounts(sample: Sample) -> str | None:
    """Why the table is a list of accounts, whose biographies would pass for bodies, if it is."""
    bodies = sample.doubtable("content")
    traits = [name for name, column in sample.columns.items() if column.says(_OF_AN_ACCOUNT)]
    names = sample.columns.values()
    # An account has a time of creation too.
    is_dated = sample.of("published_at") and not any(each.says(_COUNT_OF_POSTS) for each in names)
    is_of_posts = sample.of("title") or is_dated or any(each.says(_OF_A_POST) for each in names)
    if bodies and bodies[0].says(_BIOGRAPHY) and len(traits) >= 2 and not is_of_posts:
        return say("file.accounts", columns=listed(traits), column=column_name(bodies[0].name))
    return None
