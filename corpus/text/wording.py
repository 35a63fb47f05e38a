"""The words that an author wrote, without what platforms and reposters put around them.

What a reprint may write in several ways gets one spelling: 今天 and 今日, 十二 and 12.
"""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpus.article import Article
from corpus.text.folding import fold
from corpus.text.points import code_points, distinct, text_of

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
    | [(（](?:[转轉]载?|(?:分享自|来自|转自|源自|关注|by\b)[^)）]{0,30})[)）]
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


_SYNONYMS = (
    "今日 今天", "明日 明天", "昨日 昨天", "今晚 今夜 今天晚上 今日晚间", "本周 这周", "近日 日前",
    "今晨 今早 今天早上 今天早晨", "昨晚 昨夜 昨天晚上", "目前 当前 现在", "周 星期 礼拜",
    "已 已经", "将 将于 将在 将会 即将", "立即 马上 立刻 赶紧 赶快 尽快", "市民 居民 群众 民众",
    "大家 各位", "称 表示", "因 因为 由于", "和 与 及", "致 导致 造成", "超 超过 逾", "约 大约",
    "发布 公布", "不要 请勿 切勿", "未 没有", "元 块钱", "公里 千米", "若 如果", "可 可以",
    "消息 信息", "朋友 朋友们",
)  # fmt: skip
_USUAL = {word: words.split()[0] for words in _SYNONYMS for word in words.split()}
_SYNONYM = re.compile("|".join(sorted(_USUAL, key=len, reverse=True)))
_FILLER = re.compile("[的了啦啊呀哦呢哟]|正式")

_DIGITS = dict(zip("〇零一二两三四五六七八九", (0, 0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_POWERS = {"十": 10, "百": 100, "千": 1000}
_NUMERAL = re.compile("[〇零一二两三四五六七八九十][〇零一二两三四五六七八九十百千]{0,15}")
# Punctuation is about to go, and 1.5 is not 15, nor -3 3.
_DECIMAL_POINT = re.compile(r"\.(?<=\d\.)(?=\d)")
_MINUS = re.compile(r"-(?<![a-z\d-]-)(?=\d)")
_CLAUSE = re.compile(r"[^\W_丨]+")


def clauses_of(folded: str) -> list[str]:
    """The stretches between punctuation, in the usual spelling and without particles."""
    text = _MINUS.sub("负", _DECIMAL_POINT.sub("点", folded))
    text = _SYNONYM.sub(lambda word: _USUAL[word[0]], text)
    return _CLAUSE.findall(_FILLER.sub("", in_digits(text)))


def in_digits(text: str) -> str:
    return _NUMERAL.sub(_value_of, text)


def _value_of(numeral: re.Match[str]) -> str:
    if _POWERS.keys().isdisjoint(numeral[0]):
        return "".join(str(_DIGITS[each]) for each in numeral[0])
    total = digit = 0
    for each in numeral[0]:
        if each in _POWERS:
            total, digit = total + (digit or 1) * _POWERS[each], 0
        else:
            digit = _DIGITS[each]
    return str(total + digit)


SHINGLE_LETTERS = 5
MIN_BODY_LETTERS = 10
SHORT_LETTERS = 50
MAX_POST_LETTERS = 300

_MAX_TITLE_LETTERS = 120
_MAX_REMARKS = 20
_RULED = re.compile(r"[\W_]{8,}")
# The last entry, the first of the rare Chinese characters, stands for every code point above it.
_CHARACTERS = np.arange(0x20001, dtype=np.uint32).view("U1")
_IS_LETTER = np.strings.isalnum(_CHARACTERS)
_IS_ALPHABETIC = np.strings.islower(_CHARACTERS)
_MIX = np.uint64(0x9E3779B97F4A7C15) ** np.arange(SHINGLE_LETTERS, 0, -1, dtype=np.uint64)


class Wording(NamedTuple):
    title: str
    title_clauses: tuple[str, ...]
    body: str
    """With its punctuation. It includes the title where it says next to nothing itself."""
    text: str
    """The body's letters."""
    is_post: bool
    clauses: tuple[str, ...]
    """A post's clauses, each once: the card of a link repeats them."""
    comments: tuple[str, ...]
    hashtags: tuple[str, ...]


def wording_of(article: Article) -> Wording:
    written_title, content = _without_echo(article)
    content = without_appendages(content)
    if written_title:
        heading = parts_of(bare_title(fold(without_appendages(written_title))))
        title = letters_of(heading.wording)
        title_clauses = clauses_of(heading.wording[: 2 * _MAX_TITLE_LETTERS])
    else:
        heading, title, title_clauses, content = Parts("", [], []), "", [], without_place(content)
    body, comments, hashtags = parts_of(fold(content))
    text = letters_of(body)
    if len(text) < MIN_BODY_LETTERS and not text.startswith(title):
        body, text = f"{heading.wording} {body}", title + text
    # Exports that need a title give a post its own opening.
    is_post = len(text) <= (MAX_POST_LETTERS if text.startswith(title) else SHORT_LETTERS)
    if is_post:
        body = _RULED.sub(" ", body)
    return Wording(
        title[:_MAX_TITLE_LETTERS],
        tuple(title_clauses),
        body,
        text,
        is_post,
        tuple(dict.fromkeys(clauses_of(bare_title(body)))) if is_post else (),
        tuple(map(letters_of, (heading.comments + comments)[-_MAX_REMARKS:])),
        tuple((heading.hashtags + hashtags)[:_MAX_REMARKS]),
    )


def _without_echo(article: Article) -> tuple[str, str]:
    """Title and body. An aggregator's body is only the headline again, and the outlet's name."""
    if article.title and article.source and len(article.content) < _TAIL_CHARS:
        headline = article.title.removesuffix(article.source).rstrip(" _|丨—–-")
        if headline and letters_of(article.content) == letters_of(headline + article.source):
            return headline, ""
    return article.title, article.content


def letters_of(text: str) -> str:
    """Letters and digits only: reprints change punctuation and spacing freely."""
    points = code_points(text)
    return text_of(points[_IS_LETTER.take(points, mode="clip")])


def shingles_of(text: str) -> NDArray[np.uint32]:
    """The sorted hashes of every run of five letters.

    A word in an alphabet counts as its first two letters, so that a run spans about as many words
    in English as in Chinese.
    """
    points = code_points(text)
    kept = _IS_LETTER.take(points, mode="clip")
    alphabetic = _IS_ALPHABETIC.take(points, mode="clip")
    kept[2:] &= ~(alphabetic[2:] & alphabetic[1:-1] & alphabetic[:-2])
    return distinct(_hashes_of(points[kept], SHINGLE_LETTERS))


def hashes_of_runs(text: str, length: int) -> NDArray[np.uint32]:
    """One for each run of up to five characters, in the text's order."""
    return _hashes_of(code_points(text), length)


def _hashes_of(points: NDArray[np.uint32], length: int) -> NDArray[np.uint32]:
    """A text that is shorter than one run has one hash."""
    if not len(points):
        return np.zeros(1, np.uint32)
    hashes = np.correlate(points.astype(np.uint64), _MIX[-min(length, len(points)) :])
    return (hashes >> np.uint64(32)).astype(np.uint32)
