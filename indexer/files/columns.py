"""Which column holds which field."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from corpus.columns import spelling_of
from corpus.errors import InputError
from corpus.text.folding import fold
from indexer.files.column_names import listed
from phrases import say

NO_FIELD = "extra"
_REMARK = re.compile(r"(?<=.)[(\[【].*[)\]】]")
_LONGEST_NAME = 60


class UnknownLayout(InputError):
    """The columns lack a field that every row needs."""

    def __init__(self, message: str, columns: Sequence[str]) -> None:
        super().__init__(message)
        self.columns = columns


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The fields of one kind of row, and the names they go by."""

    names: Mapping[str, Sequence[str]]
    """Each field's column names, best first. Case, width, script and punctuation do not count."""
    required: Sequence[Sequence[str]]
    """A table needs one field from each group."""
    comment_ids: Sequence[str] = ()
    """Names that mean many things, but a comment's id beside one of `post_ids` and no title."""
    post_ids: Sequence[str] = ()


@dataclass(frozen=True)
class Layout:
    columns: tuple[str, ...]
    candidates: Mapping[str, tuple[str, ...]]
    """The columns that may hold each field, best first."""
    missing: tuple[Sequence[str], ...]
    is_of_comments: bool = False
    """Its id is one of the vocabulary's `comment_ids`."""

    @property
    def fields(self) -> dict[str, str | None]:
        """Each column with the field that it is the first choice for."""
        best = {columns[0]: field for field, columns in self.candidates.items()}
        return {column: best.get(column) for column in self.columns}

    def column_for(self, field: str, record: Mapping[str, Any]) -> str | None:
        """The best of the field's columns that this record fills."""
        for column in self.candidates.get(field, ()):
            cell = record.get(column)
            if cell is not None and (not isinstance(cell, str) or cell.strip()):
                return column
        return None

    def complaint(self) -> UnknownLayout:
        wanted = " and ".join(" or ".join(group) for group in self.missing)
        columns, example = listed(self.columns) or "none", self.missing[0][-1]
        message = say("file.unknown_layout", wanted=wanted, columns=columns, example=example)
        return UnknownLayout(message, self.columns)


class Recogniser:
    """A vocabulary, overruled by the user's own choices."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        chosen: Mapping[str, str],
        *,
        lenient: bool = False,
        header: bool | None = None,
    ) -> None:
        """A lenient one lets tables with unknown names through, to be judged by their values."""
        self.lenient, self.header = lenient, header
        for column, field in chosen.items():
            if field != NO_FIELD and field not in vocabulary.names:
                raise InputError(
                    say(
                        "import_error.no_such_field",
                        column=column,
                        field=field,
                        fields=", ".join(vocabulary.names),
                        extra=NO_FIELD,
                    )
                )
        self._required = vocabulary.required
        self._comment_ids = {*map(spelling_of, vocabulary.comment_ids)}
        self._post_ids = {*map(spelling_of, vocabulary.post_ids)}
        self._chosen = chosen
        self._meanings = _meanings_in(vocabulary) | {
            spelling_of(column): (field, -1) for column, field in chosen.items()
        }
        self.layout = lru_cache(maxsize=256)(self._layout)

    def _layout(self, columns: tuple[str, ...]) -> Layout:
        ranked: dict[str, list[tuple[int, int, str]]] = {}
        for position, column in enumerate(columns):
            field, rank = self._meaning(column)
            if field != NO_FIELD:
                ranked.setdefault(field, []).append((rank, position, column))
        candidates = {
            field: tuple(column for *_, column in sorted(found)) for field, found in ranked.items()
        }
        missing = tuple(group for group in self._required if candidates.keys().isdisjoint(group))
        if own := self._comment_id_among(columns, candidates):
            candidates["id"] = (own, *candidates["id"])
        return Layout(columns, candidates, missing, is_of_comments=bool(own))

    def _comment_id_among(
        self, columns: Sequence[str], candidates: Mapping[str, Sequence[str]]
    ) -> str | None:
        if "title" in candidates or "id" not in candidates or "id" in self._chosen.values():
            return None
        if spelling_of(candidates["id"][0]) not in self._post_ids:
            return None
        names = self._comment_ids.difference(map(spelling_of, self._chosen))
        return next((column for column in columns if spelling_of(column) in names), None)

    def _meaning(self, column: str) -> tuple[str, int]:
        if len(column) > _LONGEST_NAME and column not in self._chosen:
            return NO_FIELD, 0
        if meaning := self._meanings.get(spelling_of(column)):
            return meaning
        # 正文(全文) is the body, unless a column is called plainly that.
        field, rank = self._meanings.get(spelling_of(_REMARK.sub("", fold(column))), (NO_FIELD, 0))
        return field, rank + 1000

    def unrecognised(self, layout: Layout) -> Layout:
        """For a row that holds a field's name by chance."""
        return layout if layout.missing else Layout(layout.columns, {}, tuple(self._required))

    def unused_choices(self, layout: Layout) -> list[str]:
        present = set(map(spelling_of, layout.columns))
        return [column for column in self._chosen if spelling_of(column) not in present]


@lru_cache(maxsize=8)
def _meanings_in(vocabulary: Vocabulary) -> dict[str, tuple[str, int]]:
    return {
        spelling_of(name): (field, rank)
        for field, names in vocabulary.names.items()
        for rank, name in reversed(list(enumerate((*names, field))))
    }


_NAMES = {
    # A file of comments also names each comment's post.
    "id": """
        comment_id 评论id id note_id aweme_id weibo_id 微博id 笔记id 帖子id 文章id 新闻id 作品id
        content_id dynamic_id article_id news_id post_id doc_id tweet_id video_id 视频id 信息id
        id_str uuid guid 唯一标识
    """,
    "title": """
        title 标题 新闻标题 文章标题 信息标题 笔记标题 帖子标题 视频标题 作品标题 原文标题 题目
        headline news_title article_title post_title subject 标题/微博内容
    """,
    "content": """
        content 正文 微博正文 评论内容 内容 全文 正文内容 全文内容 微博内容 微博中文内容 新闻内容
        新闻正文 文章内容 文章正文 信息内容 笔记内容 笔记正文 帖子内容 博文内容 发布内容 原文内容
        文本 文本内容 博文 body full_text text_raw text content_text article_content news_content
        post_content article_body main_text content_html html desc description 描述 视频描述
        作品描述 文案 摘要 内容摘要 summary abstract 评论正文 review comment_text
    """,
    "source": """
        source 来源 来源网站 来源名称 媒体名称 媒体 发布媒体 新闻来源 文章来源 信息来源 来源媒体
        网站名称 站点名称 网站 站点 公众号 公众号名称 来源平台 发布平台 平台 source_name
        source.name publisher outlet media media_name site site_name website platform tieba_name
    """,
    "author": """
        author 作者 用户昵称 昵称 作者昵称 作者名称 原文作者 发布者 发布人 发布者昵称 发布账号
        博主 博主昵称 评论人 评论者 评论用户 用户名 用户名称 账号名称 nickname user_nickname
        screen_name author_name user_name user.screen_name user.nickname user.name byline
    """,
    "url": """
        url 链接 页面网址 网址 原文链接 文章链接 新闻链接 微博链接 笔记链接 帖子链接 信息链接
        原文地址 链接地址 原文网址 原文url 原文/评论链接 link note_url aweme_url content_url
        article_url news_url post_url page_url source_url permalink video_url 视频链接 作品链接
    """,
    "published_at": """
        published_at 发布时间 发表时间 微博发布时间 发文时间 发帖时间 评论时间 新闻时间 报道时间
        publish_time published_time pub_time publish_at published publish_date published_date
        pub_date date_published publication_date post_time post_date posted_at pub_ts create_time
        created_time created_at create_date_time 发布日期 发表日期 创建时间 日期时间 datetime
        日期 date_unixtime date 时间 time timestamp 时间戳
    """,
    "category": """
        category 分类 类别 栏目 频道 新闻分类 新闻类别 文章分类 版块 板块 channel section
    """,
    "tags": "tags 标签 话题 tag tag_list topics hashtags 关键词 关键字 keywords",
}
_POST_IDS = "aweme_id video_id note_id weibo_id dynamic_id 视频id 作品id 笔记id 微博id"

ARTICLE_COLUMNS = Vocabulary(
    names={field: names.split() for field, names in _NAMES.items()},
    required=[("title", "content")],
    # Douyin's and Bilibili's own. Elsewhere a cid is as often a category's or a channel's.
    comment_ids=["cid", "rpid"],
    post_ids=_POST_IDS.split(),
)
