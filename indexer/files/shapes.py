"""What a cell's text looks like, whatever its column is called."""

import re

_LINK = re.compile(r"(?:https?:)?//\S+|www\.\S+", re.I)
_MEDIA = re.compile(
    r"\.(?:jpe?g|png|gif|webp|heic|mp[34]|m4a|m3u8|flv|mov)\b|/play/?\?|//[^/]*(?:img|vod)\w*\.",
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
