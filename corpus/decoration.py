"""What platforms, reposters and outlets put around an author's words."""

import re
from typing import NamedTuple

MAX_COMMENT_CHARS = 40
_MIN_QUOTED_LETTERS = 8
_TAIL_CHARS = 300

# Weibo draws its icons with characters: L for a video, O for a link and 2 for a place.
_APPENDAGE = re.compile(
    r"""
      L+[^L\W]{1,30}(?:-\w{1,15})?的\w{2,3}(?:视频|視頻|直播)
    | O?(?:网页链接|網頁[鏈链]接) | O(?<![A-Za-z0-9]O)(?=[一-鿿【《“\#])(?![型形])
    | 展[开開]全文c? | 收起全文d? | [.…]\s?全文\W*$ | 评论配图 | 查看图片 | [转轉][发發]微博
    | [Vv](?<![A-Za-z].)(?<![a-z]\ .)(?i:ia)(?![a-z])\W{0,3}[\w.-]{0,20}(?![\w,，])
    | (?:秒拍视频)?[(（]使用\#\w{2,4}\#录制[^)）]{0,20}[)）]
    | [(（](?:[转轉]载?|(?:分享自|来自|转自|by\b)[^)）]{0,30})[)）]
    | (?:责任编辑|责编|编辑)[:：]\s?\w{1,8}\W*$
    """,
    re.VERBOSE,
)
_PLACE = re.compile(
    r"""
      (?:2(?<![\d第]2)|(?<=[\s\#\]。！？!?]))[一-鿿]{2,8}[·•][\w·•()（）]{1,25}\W*$
    | 2(?<![^\s\#\]。！？!?]2)(?![人名男女例个位岁年月日号次元天死伤万亿千百楼车级期时点分小倍连])
      [一-鿿]{2,3}市?\W*$
    | (?:📍|我在(?:这里)?[:：]|发布于|IP属地)\W{0,3}[^\W\da-z]{0,12}(?:·\w{1,25})?(?=\W*(?:$|http))
    """,
    re.VERBOSE,
)
_REPOST = re.compile(r"//\s?@[^\s:/]{1,30}\s?:?")
_MARKUP = re.compile(
    r"""
      https?://[!-~]+                       # a link
    | @[\w-]{1,30} | 回复@[\w-]{1,30}       # a mention
    | \[em\]\w{1,8}\[/em\] | \[[^\W第谣假实误]{1,10}\]  # an emoticon, which no denial is
    """,
    re.VERBOSE,
)
# Closed as on Weibo, or left open.
_HASHTAG = re.compile(r"#[^#\n]{1,40}#|#\w{1,20}")
_POST_HEADLINE = re.compile(r"【[^【】]{1,80}】")

_FLAG = (
    "刚刚|快讯|简讯|突发|重磅|最新|独家|速看|速递|速报|快看|必看|注意|关注|聚焦|提醒|扩散|紧急|重要|权威"
    "|官宣|定了|来了|好消息|震惊|热点|头条|要闻|新闻|资讯|消息|发布|现场|直击|视频|组图|多图|图集|图文"
    r"|高清|转[发载帖]?|原创|本地|早知道|原标题|今日|\d\d版"
)
# Not 云溪发布, which speaks for its own town: that name is part of the news.
_OUTLET = (
    r"(?:[^\W\d_]{1,10}(?:(?<![落漏断电管路联触入上法])网站?|[日晚早晨时商快周市]报|新闻|在线|频道|财经|资讯"
    "|[视电]台|客户端|论坛|之声|新闻中心)"
    r"|(?:新浪|搜狐|网易|腾讯|百度|凤凰|澎湃|知乎|今日头条)[^\W\d_]{0,2})"
)
_TITLE_DECORATION = re.compile(
    rf"""
      ^(?:\W{{0,3}}(?:(?:{_FLAG}){{1,3}}[\W丨]|{_OUTLET}[】\]|丨]|刚刚)){{1,3}}
    | [(【\[](?:{_FLAG}|附?图|附视频|全文|来源:|{_OUTLET}){{1,2}}[)】\]]\W*$
    | (?:_[一-鿿]{{2,4}}(?<![集期部篇])(?=_)|(?:[_|丨]|[—–-]{{1,2}}|来源:)\s?{_OUTLET}\s?){{1,4}}$
    | [!,]\s?(?:速看|快看|必看)\W*$
    """,
    re.VERBOSE,
)


class Parts(NamedTuple):
    wording: str
    comments: list[str]
    """The short links of a repost chain, the outermost first."""
    hashtags: list[str]


def without_appendages(text: str) -> str:
    """The text, not yet folded, without what a platform appends: 展开全文c, a video, a credit."""
    return text[:-_TAIL_CHARS] + _APPENDAGE.sub(" ", text[-_TAIL_CHARS:])


def without_place(post: str) -> str:
    """For posts alone: the 2 that ends a headline is a figure."""
    return post[:-_TAIL_CHARS] + _PLACE.sub(" ", post[-_TAIL_CHARS:])


def bare_title(folded: str) -> str:
    """The title without a flag such as 刚刚 or 【快讯】, and without the outlet's name."""
    # What else opens a title in square brackets is a name rather than an emoticon.
    return _TITLE_DECORATION.sub(" ", folded.strip()).lstrip(" [")


def parts_of(folded: str) -> Parts:
    """Tells the wording from comments and hashtags, and drops links, mentions and emoticons."""
    links = [_MARKUP.sub(" ", link) for link in _REPOST.split(folded)]
    hashtags = []
    if "#" in folded:
        # In a post's headline, a hashtag is part of the sentence.
        links = [_POST_HEADLINE.sub(lambda head: head[0].replace("#", " "), each) for each in links]
        hashtags = [hashtag for link in links for hashtag in _HASHTAG.findall(link)]
        links = [_HASHTAG.sub(" ", link) for link in links]
    if len(links) == 1:
        return Parts(links[0], [], hashtags)
    quoted = max(reversed(links), key=_substance)
    wording = [link for link in links if link is quoted or len(link) > MAX_COMMENT_CHARS]
    comments = [link for link in links if link is not quoted and len(link) <= MAX_COMMENT_CHARS]
    return Parts(" ".join(wording), [*filter(_substance, comments)], hashtags)


def _substance(link: str) -> int:
    """A chain quotes its last link, unless that says next to nothing."""
    return min(sum(map(str.isalnum, link[:_TAIL_CHARS])), _MIN_QUOTED_LETTERS)
