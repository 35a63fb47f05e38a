"""A cell's value as text, whichever format it came from, and what that text looks like."""

import html
import re
from datetime import date, time
from typing import Any

import orjson
from selectolax.lexbor import LexborHTMLParser

from corpus.errors import InputError, OverLimit
from phrases import say

LARGEST_EXACT_FLOAT = 2**53
_PLACEHOLDERS = frozenset(
    ("null", "NULL", "(null)", "None", "nan", "NaN", "NaT", "N/A", "n/a", "NA", "#N/A", "\\N")
) | {"-", "--", "—", "/", "undefined"}
_INVISIBLE = "\0\x1a\u200b\ufeff"
_BETWEEN_TAGS = re.compile(r"[,，;；、|\n]|#\s*#|\s#|^#(?=.)")
_AROUND_TAG = " \t\r\u3000'\"[]"


def text_of(cell: Any) -> str:
    if isinstance(cell, str):
        return cell.strip().strip(_INVISIBLE).strip()
    if cell is None:
        return ""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < LARGEST_EXACT_FLOAT:
        return str(int(cell))  # A spreadsheet holds every number as a float.
    if isinstance(cell, bool | list | tuple | dict):
        try:
            return orjson.dumps(cell, default=str).decode()
        except orjson.JSONEncodeError as error:
            raise InputError(say("file.nested_value", fault=error)) from None
    if isinstance(cell, date | time):
        return cell.isoformat()
    return str(cell)


def label_of(cell: Any) -> str:
    """Short text, or "" where the file only says that it has none."""
    text = ", ".join(map(text_of, cell)) if isinstance(cell, list) else text_of(cell)
    return "" if text in _PLACEHOLDERS else text


def prose_of(cell: Any) -> str:
    """A title or a body. Scrapers often leave these as lists of paragraphs."""
    text = _joined(cell).strip() if isinstance(cell, list) else text_of(cell)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _joined(parts: list[Any]) -> str:
    """Telegram cuts a text wherever its format changes, and wraps each formatted piece."""
    pieces = [part.get("text") if isinstance(part, dict) else part for part in parts]
    is_formatted = any(isinstance(part, dict) and "type" in part for part in parts)
    if is_formatted and all(isinstance(piece, str) for piece in pieces):
        return "".join(map(str, pieces))
    return "\n".join(map(text_of, parts))


def tags_of(cell: Any) -> tuple[str, ...]:
    """From a list, or from text such as `供水,民生`, `#供水# #民生#` or `['供水', '民生']`."""
    if isinstance(cell, list | tuple):
        tags = [label_of(tag.get("name", tag) if isinstance(tag, dict) else tag) for tag in cell]
    else:
        text = label_of(cell)
        around = _AROUND_TAG + ("#" if text.startswith("#") else "")
        tags = [tag.strip(around) for tag in _BETWEEN_TAGS.split(text)]
    return tuple(dict.fromkeys(filter(None, tags)))


_LINK = re.compile(r"(?:https?:)?//\S+|www\.\S+", re.I)
_MEDIA = re.compile(
    r"\.(?:jpe?g|png|gif|webp|heic|mp[34]|m4a|m3u8|flv|mov)\b|/play/?\?|//[^/]*(?:img|vod)\w*\.",
    re.I,
)
_PROFILE = re.compile(
    r"/(?:u|users?|people|profile|members?|space|author)(?:/(?:token|profile))?/[^/?#]+/?(?:[?#]|$)"
    r"|//space\.[^/]+/\d+/?(?:\?|$)|/home/main\b|space-uid-|mod=space\b"
    r"|/@[^/?#]+/?$|weibo\.com/\d+/?(?:\?|$)",
    re.I,
)
_NESTED = re.compile(r"""\{["']|\[[{\["']""")
_WORD = re.compile(r"[\u3400-\u9fff]|(?<!\S)[A-Za-z']+[,.!?]?(?!\S)")
_SENTENCE = re.compile(r"[。！？，；…]|[a-z][.!?](?: |$)")
_NUMBER = re.compile(r"[+-]?\d[\d.,]*(?:[eE]\+?\d+)?[%万]?")
_DATE = re.compile(r"\d{1,4}[-/.年]\d\d?[-/.月]\d|\d\d?:\d\d|\d(?:分钟|小时|天)前")
_OUTLET = re.compile(r"\w{1,12}(?:报|网|社|台|刊|新闻|在线|发布|资讯|财经|传媒)(?:客户端)?")
_DEVICE = re.compile(
    r"^(?:来自|发布于)|iphone|ipad|android|harmonyos|weibo\.com|twitter (?:for|web)"
    r"|微博\s?\w*[版端号剪]|超话$|浏览器$|手机$|^(?:ios|pc|web|h5)$"
    r"|(?:huawei|honor|oppo|vivo|iqoo|redmi|xiaomi|realme|oneplus|nova|galaxy)\b"
    r"|(?:华为|荣耀|小米|红米|魅族|三星|一加|真我)\s?[a-z\d]",
    re.I | re.ASCII,
)
_TELLING_CHARS = 400
_LONGEST_LABEL = 30


def is_link(text: str) -> bool:
    return bool(_LINK.fullmatch(text))


def is_media(text: str) -> bool:
    """A picture or a stream, as against the page that shows it."""
    return bool(_MEDIA.search(text))


def is_profile(text: str) -> bool:
    """An account's own page. Douyin opens a post over one, and names it as `modal_id`."""
    return bool(_PROFILE.search(text)) and "modal_id=" not in text


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def holds_date(text: str) -> bool:
    return len(text) <= 2 * _LONGEST_LABEL and bool(_DATE.search(text))


def words_in(text: str) -> int:
    """Chinese characters and Latin words in the opening. Addresses and JSON have none."""
    opening = text[:_TELLING_CHARS]
    return 0 if _NESTED.match(opening) or is_link(opening) else len(_WORD.findall(opening))


def has_sentence(text: str) -> bool:
    return bool(_SENTENCE.search(text[:_TELLING_CHARS])) and words_in(text) > 1


def is_label(text: str) -> bool:
    """Fit to be somebody's name."""
    is_short = len(text) <= _LONGEST_LABEL and "。" not in text and not _NESTED.match(text)
    is_flag = text.lower() in ("true", "false", "是", "否", "男", "女")
    return is_short and not (is_flag or is_number(text) or is_link(text) or holds_date(text))


def is_outlet(text: str) -> bool:
    return bool(_OUTLET.fullmatch(text))


def is_device(text: str) -> bool:
    """What Weibo prints after 来自: a phone, an app, a fan page or a province."""
    return bool(_DEVICE.search(text)) and not is_outlet(text.removeprefix("来自").strip())


_BLOCKS = "p,div,li,tr,h1,h2,h3,h4,h5,h6,section,article,blockquote,pre,figure,table,ul,ol,br"
_OTHER_TAGS = "a,span,b,i,u,em,strong,font,td,body,html"
_UNSEEN = ["script", "style", "noscript", "template", "iframe", "svg"]
# Angle brackets alone prove nothing: prose has <正>, a<b and the names of tags.
_CLOSING = f"{_BLOCKS},{_OTHER_TAGS}".replace(",", "|")
_MARKUP = re.compile(rf"</(?:{_CLOSING})>|<br ?/?>|^<(?:p|div)[ >]", re.I)
_HIGHLIGHT = re.compile(r"<(em|font|span|b|strong|mark|i|u|a)\b[^<>]{0,300}>([^<>]*)</\1>", re.I)
_DEEPEST_HIGHLIGHT = 3
_EMOTICON = re.compile(
    r"""<img\b[^<>]{0,300}?\balt=["']?(\[[^\[\]<>]{1,20}\])[^<>]{0,500}>""", re.I
)
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{2,6}|#x[0-9a-fA-F]{2,5});")
# The parser's time grows with the square of the nesting, which the number of tags bounds.
MAX_TAGS = 50_000


def body_text(body: str) -> str:
    if "<" not in body or not _MARKUP.search(body):
        return without_entities(body)
    if body.count("<") > MAX_TAGS:
        raise OverLimit(say("file.too_many_tags", limit=MAX_TAGS))
    page = LexborHTMLParser(body)
    page.strip_tags(_UNSEEN)
    for block in page.css(_BLOCKS):
        block.insert_before("\n")
        block.insert_after("\n")
    for cell in page.css("td,th"):
        cell.insert_after(" ")
    for picture in page.css("img[alt^='[']"):  # Weibo's emoticons, such as [怒], carry the tone.
        picture.insert_after(picture.attributes["alt"] or "")
    lines = (page.body.text() if page.body else "").replace("\xa0", " ").splitlines()
    return "\n".join(filter(None, map(str.strip, lines)))


def without_highlights(title: str) -> str:
    """Search pages mark the keyword in a title. Other angle brackets are the title's own."""
    for _ in range(_DEEPEST_HIGHLIGHT):
        title = _HIGHLIGHT.sub(r"\2", title)
    return title


def with_emoticons_named(title: str) -> str:
    return _EMOTICON.sub(r"\1", title)


def without_entities(text: str) -> str:
    """Only entities with their semicolon: `?a=1&copy=2` is an address."""
    if "&" not in text:
        return text
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]).replace("\xa0", " "), text).strip()
