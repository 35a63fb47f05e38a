"""A query cut into operators and keywords."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lark import Token

from corpus.text.folding import fold
from search.query.errors import query_error
from search.query.fields import FIELDS

DASHES = "-−‐‑–—―"
CHINESE = "[〇\u3400-\u9fff]"
FIELD_NAME = f"(?i:{'|'.join(FIELDS)}):"
_IN_KEYWORD = r"""[^\s+|()"“”,;、&]
    | (?<=[A-Za-z])\+\+                      # C++
    | (?<=[A-Za-z0-9])&(?=[A-Za-z0-9])       # AT&T
    | (?<=[0-9]),(?=[0-9]{3}(?![0-9]))       # 1,000
"""
_TOKEN = re.compile(
    rf"""(?P<_OR> \|\|? | OR(?![^\s("“”]) )
      | (?P<_AND> \+ | AND(?![^\s("“”]) )
      | (?P<DEGREES> [{DASHES}][0-9.]+(?:[℃℉°]|摄氏度) (?:{_IN_KEYWORD})* )
      # A headline has ! and —— too, but not before a word and after a space.
      | (?P<_NOT> [-−](?=\S) | NOT(?![^\s("“”])
                | (?<![^\s(|+&,;、]) (?:!|[{DASHES}]{{1,2}}) (?=[\w("“”]) )
      | (?P<_TITLE> (?i:title:|标题:)+ )
      | (?P<_OPEN> \( )
      | (?P<_CLOSE> \) )
      | (?P<PHRASE> "[^"]*" | [“”][^“”]*[“”] )
      | (?P<SEPARATOR> [,;、&] (?:\s*[,;、&])* )
      # A name may hold a separator, as a joint byline does.
      | (?P<KEYWORD> {FIELD_NAME} (?:{_IN_KEYWORD} | [,;、]\ ?(?=\w)(?!{FIELD_NAME}|title:|标题:))*
                   | (?![-−]) (?:{_IN_KEYWORD})+ )
      | (?P<STRAY> \S )""",
    re.VERBOSE,
)
# Not that of COVID-19, 歼-20 or α-淀粉酶.
DASH_BETWEEN_WORDS = re.compile(
    rf"(?<={CHINESE})[{DASHES}!]+(?={CHINESE}|[A-Za-z]{{2}})"
    rf"|(?<=[A-Za-z0-9]{{2}})[{DASHES}!]+(?={CHINESE})"
)
NEAR = re.compile(r"NEAR/([0-9]+)")
ENDS_A_SIDE = ("KEYWORD", "PHRASE", "_CLOSE")
BEGINS_A_SIDE = ("KEYWORD", "PHRASE", "_OPEN", "_TITLE", "_NOT", "DEGREES", "FIELD", "_LOOSELY")


def tokens_of(query: str) -> Iterator[Token]:
    """Each token's value is as it was typed. `_EITHER` is an OR that binds tightest: 停水、断水.

    NEAR/5, a field's name, ~ and a separator are operators only where one can stand.
    """
    found = list(_TOKEN.finditer(folded_with_capitals(query)))
    place = _Place()
    for token, following in zip(found, [*found[1:], None], strict=False):
        kind = _kind(token, place, following)
        if kind == "STRAY":
            start = token.start()
            raise query_error("detached_minus" if token[0] in "-−" else "unclosed_quote", start)
        if kind:
            place.step(kind, token[0])
            for each, start, end in _pieces(token, kind, place.is_excluded):
                yield Token(each, query[start:end], start, end_pos=end)


def folded_with_capitals(query: str) -> str:
    """Folding turns full-width operators into plain ones; AND, OR and NOT need their case."""
    return "".join(
        folded.upper() if typed.isupper() and folded.isascii() else folded
        for typed, folded in zip(query, fold(query), strict=True)
    )


@dataclass
class _Place:
    """What the tokens so far say of the next one."""

    before: str = ""
    is_excluded: bool = False
    """The last term has a minus, or is in a list that has one."""
    commas_are_spaces: bool = False
    """That minus came after a comma, as in 云溪,-招聘,停水."""
    lists: list[bool] = field(default_factory=list)
    """For each open group, whether it is excluded or belongs to a field."""

    def step(self, kind: str, text: str) -> None:
        if kind == "_OPEN":
            self.lists.append(self.before in ("_NOT", "FIELD"))
        elif kind == "_CLOSE":
            self.lists[-1:] = []
        self.commas_are_spaces |= kind == "_AND" and text[0] in ",;"
        goes_on = kind == "_EITHER" or self.before in ("_NOT", "_EITHER", "_TITLE", "_LOOSELY")
        self.is_excluded = kind == "_NOT" or (self.is_excluded and goes_on and kind != "_OPEN")
        self.before = kind

    @property
    def is_in_list(self) -> bool:
        return any(self.lists[-1:]) or (self.is_excluded and not self.commas_are_spaces)


def _kind(token: re.Match[str], place: _Place, following: re.Match[str] | None) -> str | None:
    after = following.lastgroup if following else None
    has_left, has_right = place.before in ENDS_A_SIDE, after in BEGINS_A_SIDE
    if token.lastgroup == "SEPARATOR":
        if not (has_left and has_right):
            return None if has_left or has_right else "KEYWORD"
        is_list = "、" in token[0] or place.is_in_list
        return "_EITHER" if is_list and after != "_NOT" and "&" not in token[0] else "_AND"
    if token.lastgroup != "KEYWORD" or following is None:
        return "KEYWORD" if token.lastgroup == "DEGREES" else token.lastgroup
    if NEAR.fullmatch(token[0]) and has_left and has_right:
        return "NEAR"
    touches = after if following.start() == token.end() else None
    if touches in ("PHRASE", "_OPEN") and re.fullmatch(FIELD_NAME, token[0]):
        return "FIELD"
    return "_LOOSELY" if token[0] == "~" and touches == "PHRASE" else "KEYWORD"


def _pieces(token: re.Match[str], kind: str, is_excluded: bool) -> Iterator[tuple[str, int, int]]:
    """-招聘-广告 excludes two words. Without the first minus, 中国-东盟 is one."""
    start, end = token.span()
    if kind == "KEYWORD" and is_excluded and not re.match(FIELD_NAME, token[0]):
        for dash in DASH_BETWEEN_WORDS.finditer(token.string, start, end):
            yield kind, start, dash.start()
            yield "_EITHER", *dash.span()
            start = dash.end()
    yield kind, start, end
