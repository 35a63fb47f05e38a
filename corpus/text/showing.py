"""Which part of a title or a body is worth showing. The rest is the site's, and stays stored.

Everything here gives offsets or slices, so what is shown is always a quotation.
"""

import re
from collections.abc import Iterator

from corpus.text.folding import fold

_SITE = re.compile(
    r"""
    [\w·]{0,10}(?:(?<![落漏断电管路联触入上法收撒天])网(?:站|新闻)?
      |[日晚早晨时商快周市年京]报|在线|之家|之声|频道|客户端|app|首页|本地宝|见闻|新闻中心|电视台)
    | (?:新浪|搜狐|网易|腾讯|凤凰|澎湃|界面|财新|第一|央视|东方)
      (?:新闻|财经|科技|资讯|体育|娱乐|财富)
    | [a-z\d.]+\.(?:com|cn|net)
    """,
    re.VERBOSE,
)
_LAST_PIECE = re.compile(r"\s*(\|+|丨|_|[-—–]+)\s*([^|丨_—–-]{1,40})$")
_KEYWORD = re.compile(r"[\w·.,]{1,12}")
_PICTURE_NOTE = re.compile(r"\s*(?:\((?:[组附多]?图|图文|视频)\)|\[\d\])$")
_SHORTEST_HEADLINE = 6
_LONGEST_CHANNEL = 6
_LONGEST_TAIL = 120


def shown_headline(title: str) -> str:
    return title[: headline_end(title)].strip()


def headline_end(title: str) -> int:
    """Where a tail such as `|keyword|keyword`, `_channel_site` or ` - site` begins."""
    folded = fold(title).rstrip()
    end = rest = len(folded)
    after_site, keywords = "", 0
    while piece := _LAST_PIECE.search(folded, max(rest - _LONGEST_TAIL, 0), rest):
        rest, (mark, words) = piece.start(), piece.groups()
        if rest < _SHORTEST_HEADLINE:
            break
        is_set_off = mark[0] in "|丨_" or piece[0][0].isspace()
        is_site = all(map(_SITE.fullmatch, words.split()[-1:] if is_set_off else [words]))
        if is_site and (is_set_off or mark == "-") and len(words.partition(" ")[0]) < rest:
            end, after_site = rest, mark
        elif mark == after_site and words.isalpha() and len(words) <= _LONGEST_CHANNEL:
            if not is_set_off and (words in folded[:rest] or len(words) != 4):
                break  # A bare hyphen also joins two places or firms.
            end = rest
        elif is_set_off and "," in words and after_site and words.split(",")[0] in folded[:rest]:
            end = rest
        elif mark in "|丨" and _KEYWORD.fullmatch(words):
            # A list of keywords repeats the headline's words; the items of a digest do not.
            keywords += 1
            is_in_a_list = keywords > 1 and (len(words) <= _LONGEST_CHANNEL or end == piece.end())
            if words in folded[:rest] or is_in_a_list:
                end = rest
        else:
            break
    note = _PICTURE_NOTE.search(folded, max(end - _LONGEST_TAIL, _SHORTEST_HEADLINE), end)
    return note.start() if note else end


_ROLE = (
    "(?:本[报网文期台站]|见习|实习|首席|特约|特派|责任|值班|全媒体|稿件|文章|图片|封面)?"
    "(?:记者|通讯员|实习生|作者|编辑|责编|撰文|编译|校对|审核|摄影|来源|出品|题图|头图)"
)
_CREDIT = re.compile(
    rf"""
      [(【\[]?(?:原标题|原题为?):
    | .{{0,40}}?{_ROLE}(?:来自|来源)?\s?[:/|丨]
    | [(【\[]?(?:文|图|图文)\s?[:/|丨]
    | [^,。]{{0,14}}{_ROLE}[^,。!?]{{0,24}}$
    | .{{0,80}}(?:[/ ][摄图文]|供图|资料图片?|[来源]自:?(?:视觉中国|网络|东方ic))\W{{0,2}}$
    | [▲△↑] | (?:图为|资料图|图片来源|图片来自|图源)
    """,
    re.VERBOSE,
)
_DATELINE = re.compile(
    rf"""
    [\xad\u200b\ufeff]*(?:\s*(?:
      \(原标题:[^()\n]{{1,80}}\) | \([一-鿿 、]{{2,9}}\)(?<![一二三四五六七八九十]\)):?
    | (?:导语|导读|摘要|核心提示):
    | [(【\[][^()【】\[\]\n]{{0,20}}(?:{_ROLE}|报道|[网报讯]|导读|摘要|编者按)
      [^()【】\[\]\n,。]{{0,20}}[)】\]]
    | (?!据)[\w·]{{1,16}}?(?:\([\w.:]{{4,30}}\)\w{{0,4}}?)?\s?\d\d?\s?月\s?\d\d?\s?日\s?
      (?:专?电(?![话视力信影动子商池网梯])|讯|[早午晚]?间?消息)[,:]?
    | (?!据)[\w·]{{0,10}}?(?:[网报]|财经|科技|娱乐|体育|新闻|公司|[都经股a-z])快?
      (?:讯(?![息问])|消息(?=[ (:]))[,:|]?
    | [新中][华新]社电 | 综合报道:?
    | [\w·]{{2,10}}(?=\((?:{_ROLE}))
    | {_ROLE}\s?[^\W\d]{{2,3}}
      (?:(?:综合)?报道:?|\s|(?=\d{{1,2}}月|[近昨今]日|据|{_ROLE}))(?<![获悉解到现][ ])
    ))+\s*
    """,
    re.VERBOSE,
)
_BLANKS = " \t\xa0\xad\u200b\ufeff|"
_LINE = re.compile(r"[^\r\n]+")
_ENDS_A_SENTENCE = re.compile(r"[。;]|[!?.…][”」\"]?\s*$")
_LONGEST_CREDIT = 90
_LONGEST_LABEL = 30
_HEAD_CHARS = 1_000


def body_start(title: str, content: str) -> int:
    """Past the repeated title, bylines, captions and dateline. 0 if nothing else is there."""
    if not title.strip():
        return 0  # A post's first words are its own.
    head = fold(content[:_HEAD_CHARS])
    for line in _LINE.finditer(head):
        text = line[0].strip()
        is_label = len(text) < _LONGEST_LABEL and not _ENDS_A_SENTENCE.search(text)
        if is_label or is_credit(text) or _repeats(title, text):
            continue
        if (start := line.start() + past_dateline(line[0])) < line.end():
            # Some sites break lines in the middle of a sentence.
            return 0 if head[start] in ",、。" else start
    return 0


def past_dateline(folded: str) -> int:
    """The length of an opening such as 云溪网4月17日电(记者 林岚), or of the space in its stead."""
    dateline = _DATELINE.match(folded, 0, 2 * _LONGEST_CREDIT)
    return dateline.end() if dateline else len(folded) - len(folded.lstrip(_BLANKS))


def is_credit(folded_line: str) -> bool:
    """Whether a line is only a byline, a caption or a picture's credit."""
    if len(folded_line) > _LONGEST_CREDIT or not (credit := _CREDIT.match(folded_line)):
        return False
    rest = folded_line[credit.end() :]
    return "。" not in rest or credit[0] in "▲△↑图为"


def _repeats(title: str, folded_line: str) -> bool:
    # Most lines fail the first test within a letter or two.
    is_possible = all(map(fold(title).__contains__, filter(str.isalnum, folded_line)))
    return is_possible and _letters(folded_line) == _letters(fold(shown_headline(title)))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


_RELATED = re.compile(
    r"""
    ^\W{0,4}(?:(?:相关|推荐|延伸|更多|热门|往期|猜你|精彩)(?:新闻|阅读|报道|文章|链接|推荐|资讯|内容|回顾|精选|喜欢|精彩)+
      |大家都在看|你可能还?(?:喜欢|想看)|[上下]一篇)(?:[^\w\n]*$|\s?[:】\]>])
    """,
    re.VERBOSE | re.MULTILINE,
)
_SIGN_OFF = re.compile(
    r"\W{0,4}(?:免责声明|版权声明|声明:[该本]文|版权所有|返回搜狐|end\W*$|文章纠错|.*未经.{0,8}转载)"
)
_LEAST_HEADLINES = 3
_HEADLINE_CHARS = range(8, 50)
_NUMBERED = re.compile(r"\W?(?:\d{1,2}|[一二三四五六七八九十]{1,2})[.、)]")
_LEAST_BODY = 20
_FOOT_CHARS = 5_000


def body_end(title: str, content: str) -> int:
    """Where the site's footer begins: its other headlines, credits and disclaimers."""
    if not title.strip():
        return len(content)  # A post's short lines are its own.
    offset = max(len(content) - _FOOT_CHARS, 0)
    foot = fold(content[offset:])
    for heading in _RELATED.finditer(foot, 0 if offset else _LEAST_BODY):
        # 相关新闻 also heads a second report, which is written in sentences.
        following = foot[heading.end() :].strip().split("\n", 2)[:2]
        if "。" not in "".join(following):
            foot = foot[: heading.start()]
            break
    end = listed_from = len(foot)
    headlines = 0
    for start, text in _lines_from_last(foot):
        if is_credit(text) or _SIGN_OFF.match(text):
            end = end if headlines else start
        elif _is_headline(text):
            headlines, listed_from = headlines + 1, start
        else:
            # A list that the body introduces, or that is most of it, is the article's own.
            is_foreign = (
                "。" in text and not text.endswith(":") and 2 * (offset + listed_from) > end
            )
            if headlines >= _LEAST_HEADLINES and is_foreign:
                end = listed_from
            return offset + len(foot[:end].rstrip())
    return offset + len(foot.rstrip())


def _lines_from_last(folded: str) -> Iterator[tuple[int, str]]:
    """Where each line that is not blank starts, and what it says."""
    end = len(folded)
    while end > 0:
        start = folded.rfind("\n", 0, end) + 1
        if text := folded[start:end].strip():
            yield start, text
        end = start - 1


def _is_headline(line: str) -> bool:
    is_prose = "。" in line or line.endswith((";", ":", ",", "."))
    return len(line) in _HEADLINE_CHARS and not is_prose and not _NUMBERED.match(line)
