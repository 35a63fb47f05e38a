"""Where a query may not say what was meant, and the query that would.

Quoting a keyword says that it is meant as text, so nothing in quotes raises a doubt.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Literal, NamedTuple

from lark import Token
from more_itertools import split_when, triplewise
from pydantic import BaseModel, Field

from corpus.text.folding import fold
from corpus.tone.labels import tone_named
from phrases import say
from search.query.errors import QueryError
from search.query.fields import FIELDS
from search.query.syntax import parse
from search.query.tokens import (
    BEGINS_A_SIDE,
    CHINESE,
    DASH_BETWEEN_WORDS,
    DASHES,
    ENDS_A_SIDE,
    FIELD_NAME,
    tokens_of,
)

Code = Literal[
    "operator", "exclusion", "separator", "sign", "quotes", "brackets",
    "field", "field_list", "no_field", "tone",
    "all", "any", "none", "negative", "precedence",
]  # fmt: skip

QueryWarnings = Annotated[
    list[str], Field(exclude_if=lambda said: not said, description="What may be misread, if any.")
]


class Doubt(BaseModel):
    code: Code
    text: str = Field(description="The first part of the query that raises it.")
    q: str | None = Field(description="The query as it may have been meant.")

    @property
    def warning(self) -> str:
        doubt = say(f"doubt.{self.code}", text=self.text)
        return say("doubt.corrected", doubt=doubt, q=self.q) if self.q else doubt


class _Edit(NamedTuple):
    code: Code
    start: int
    end: int
    text: str | None


def doubts_about(query: str) -> list[Doubt]:
    """One of each kind, whose `q` mends every place of that kind."""
    by_code: dict[Code, list[_Edit]] = {}
    for edit in _edits(query):
        by_code.setdefault(edit.code, []).append(edit)
    return [
        Doubt(code=code, text=query[first.start : first.end].strip(), q=_with(query, edits))
        for code, edits in by_code.items()
        for first in edits[:1]
    ]


def warnings_about(query: str) -> list[str]:
    return [doubt.warning for doubt in doubts_about(query)]


def wholly_mended(query: str) -> str | None:
    return _with(query, _edits(query))


def _with(query: str, edits: Iterable[_Edit]) -> str | None:
    result, done = "", 0
    for edit in edits:
        if edit.text is not None and edit.start >= done:
            result, done = result + query[done : edit.start] + edit.text, edit.end
            if result[-1:] in ("-", ":", " ", ""):
                done = len(query) - len(query[done:].lstrip())
    result = (result + query[done:]).strip()
    try:
        parse(result)
    except QueryError:
        return None
    return result if result and result != query.strip() else None


def _edits(query: str) -> list[_Edit]:
    tokens = list(tokens_of(query))
    padded = [Token("", "", -1, end_pos=-1), *tokens, Token("", "", -1, end_pos=-1)]
    pairs = list(_of_pairs(query, tokens))
    others = [*_of_lists(padded), *filter(None, (_of_token(*each) for each in triplewise(padded)))]
    outside = (one for one in others if not any(p.start <= one.start < p.end for p in pairs))
    return sorted([*pairs, *outside], key=lambda edit: edit.start)


def _span(first: Token, last: Token | None = None) -> tuple[int, int]:
    return first.start_pos or 0, (last or first).end_pos or 0


_PAIRS = re.compile(
    r"""(?<![^\s(|+&:!-])
        (?: (?P<quotes> 「[^「」]+」 | 『[^『』]+』 | ‘[^‘’]+’ | '[^']+' ) (?![^\s)|+&])
          # Not 【辟谣】 or [微笑], which texts do hold.
          | (?P<brackets> [【\[{] [^【\[{】\]}]*? (?:\||\ or\ |、) [^【\[{】\]}]* [】\]}] ) )""",
    re.VERBOSE,
)


def _of_pairs(query: str, tokens: Sequence[Token]) -> Iterator[_Edit]:
    """Other quotation marks and brackets than the language's own."""
    unquoted = list(fold(query))
    for start, end in (_span(token) for token in tokens if token.type == "PHRASE"):
        unquoted[start:end] = "_" * (end - start)
    for pair in _PAIRS.finditer("".join(unquoted)):
        inside = query[pair.start() + 1 : pair.end() - 1]
        if pair["quotes"]:
            yield _Edit("quotes", *pair.span(), f'"{inside}"')
        else:
            yield _Edit("brackets", *pair.span(), f"({inside})")


def _of_lists(padded: Sequence[Token]) -> Iterator[_Edit]:
    """Keywords that one kind of sign joins, where that sign has two readings."""
    for signs in (",;", "、", f"{DASHES}!", "|"):
        for first, last in _lists(padded, signs):
            before, after = padded[first - 1], padded[last + 1]
            items, span = padded[first : last + 1 : 2], _span(padded[first], padded[last])
            is_whole = not (before.type or after.type)
            either = "|".join(items) if is_whole else f"({'|'.join(items)})"
            if signs == "|":
                outer = padded[first - 2] if before.type in ("_NOT", "_TITLE") else before
                if outer.type in ENDS_A_SIDE or after.type in BEGINS_A_SIDE:
                    yield _Edit("precedence", *span, either)
            elif padded[first + 1].type == "_AND":
                if before.type != "_NOT" and not re.match(FIELD_NAME, fold(items[0])):
                    yield _Edit("all", *span, either)
            elif signs == "、":
                is_plain = before.type in ("_NOT", "_OPEN")
                both = f"({' '.join(items)})" if before.type == "_TITLE" else " ".join(items)
                yield from [] if is_plain else [_Edit("any", *span, both)]
            elif before.type == "_NOT":
                whole = f'"{"".join(padded[first : last + 1])}"'
                yield _Edit("none", *span, " ".join(items) if signs == ",;" else whole)


def _lists(padded: Sequence[Token], signs: str) -> Iterator[tuple[int, int]]:
    """The places of each list's first and last keyword. A bar with spaces is in no doubt."""
    joints = [
        at
        for at, (left, sign, right) in enumerate(triplewise(padded), start=1)
        if sign.type in ("_AND", "_OR", "_EITHER")
        and fold(sign)[0] in signs
        and {left.type, right.type} <= {"KEYWORD", "PHRASE"}
        and (sign.type != "_OR" or _span(right)[0] - _span(left)[1] == len(sign))
    ]
    for run in split_when(joints, lambda one, other: other > one + 2):
        yield run[0] - 1, run[-1] + 1


_OPERATOR = re.compile(r"(?<![a-z])(?:and|or|not|near(?:/[0-9]+)?)(?![a-z])")
_OPERATORS = {"and": " ", "or": " OR ", "not": " -", "near": " NEAR/20 "}
_BETWEEN_KEYWORDS = {
    word: meant
    for meant, words in {
        "": "和 与 且 并且 以及 同时包含 * ×",
        "OR": "或 或者 或是 / \\ 丨 │ ∣ ¦",
        "-": f"非 不含 不包含 不包括 不要 排除 除了 ! —— {' '.join(DASHES)}",
    }.items()
    for word in words.split()
}
_WORD = rf"(?:{CHINESE}{{2}}|[a-z]{{2}})"
# The first that a keyword holds counts: what it is, and what to put in its place.
_SIGNS: list[tuple[Code, re.Pattern[str], str]] = [
    ("exclusion", DASH_BETWEEN_WORDS, " -"),
    ("exclusion", re.compile(rf"(?<=\w)[{DASHES}]+$|^[~^¬_](?={CHINESE})"), " -"),
    ("separator", re.compile(rf"(?<={CHINESE}{{2}})[/\\](?={_WORD})|(?<=\w)[丨│∣¦](?=\w)"), "|"),
    ("separator", re.compile(rf"(?<=[a-z]{{2}})[/\\](?={CHINESE}{{2}})"), "|"),
    ("separator", re.compile(r"(?<=[a-z0-9]{2})&(?=[a-z0-9]{2}(?![a-z0-9_]*=))"), " "),
    ("separator", re.compile(rf"(?<={CHINESE})[*×。](?={CHINESE})"), " "),
    ("sign", re.compile(rf"(?<=\w)\*+$|^\*+(?={CHINESE})|(?<={CHINESE})[?!。.]+$"), ""),
    ("sign", re.compile(r"(?<![0-9])[~^][0-9]+$"), ""),
]
_MISWRITTEN_FIELD = re.compile(rf"({'|'.join(FIELDS)}|title|标题)(!=|==?|:[{DASHES}!])(?=.)")
_OTHER_FIELDS = {"intitle": "title", "题目": "标题", "媒体": "来源", "情绪": "倾向"}
_FILTERS = re.compile("site|inurl|date|since|until|时间|日期|地区|地域|平台|主体")


def _of_token(before: Token, token: Token, after: Token) -> _Edit | None:
    text, span = fold(token), _span(token)
    if token.type == "_NOT":
        if before.type != "_NOT" and after.type == "_NOT":
            return _Edit("exclusion", *_span(token, after), "-")
        is_amount = re.fullmatch(r"[0-9.]+[%度]|[0-9]+\.[0-9]+", fold(after))
        if (is_amount and text in DASHES) or (text == "——" and after.type == "KEYWORD"):
            return _Edit("negative", *_span(token, after), f'"{token}{after}"')
    if token.type != "KEYWORD":
        return None
    if text in _BETWEEN_KEYWORDS and before.type in ENDS_A_SIDE and after.type in BEGINS_A_SIDE:
        return _Edit("operator", *span, _BETWEEN_KEYWORDS[text])
    if (text in FIELDS or text in ("title", "标题")) and fold(after).startswith(":"):
        return _Edit("field", span[0], _span(after)[0] + 1, f"{token}:")
    if re.match(FIELD_NAME, text) or _MISWRITTEN_FIELD.match(text):
        return _of_field(token)
    name, _, value = text.partition(":")
    if value and name in _OTHER_FIELDS:
        return _Edit("no_field", *span, _OTHER_FIELDS[name] + token[len(name) :])
    if value and _FILTERS.fullmatch(name):
        return _Edit("no_field", *span, None)
    return _of_keyword(before, token, after)


def _of_field(token: Token) -> _Edit | None:
    text, span = fold(token), _span(token)
    if miswritten := _MISWRITTEN_FIELD.match(text):
        minus = "" if miswritten[2] in ("=", "==") else "-"
        return _Edit("field", *span, f"{minus}{miswritten[1]}:{token[miswritten.end() :]}")
    name, _, value = text.partition(":")
    if not value:
        return _Edit("field", *span, f"{token[:-1]}:")
    if second := re.search(f"[{DASHES}](?={FIELD_NAME})", text):
        return _Edit("exclusion", *span, f"{token[: second.start()]} -{token[second.end() :]}")
    names = list(re.finditer(r"[^,;、/ ]+", text[len(name) + 1 :]))
    if names[1:]:
        typed = (token[len(name) + 1 :][slice(*each.span())] for each in names)
        return _Edit("field_list", *span, f"{token[: len(name) + 1]}({'|'.join(typed)})")
    return _Edit("tone", *span, None) if FIELDS[name] == "tone" and not tone_named(value) else None


def _of_keyword(before: Token, token: Token, after: Token) -> _Edit | None:
    text = fold(token)
    code: Code
    # In ready-or-not it is a word among others.
    if (_OPERATOR.fullmatch(text) or not text.isascii()) and _OPERATOR.search(text):
        code, signs = "operator", _OPERATOR.finditer(text)
        changes = [(sign, _OPERATORS.get(sign[0], f" {sign[0].upper()} ")) for sign in signs]
    elif found := next((each for each in _SIGNS if each[1].search(text)), None):
        code, changes = found[0], [(sign, found[2]) for sign in found[1].finditer(text)]
    else:
        return None
    mended = str(token)
    for sign, meant in reversed(changes):
        mended = mended[: sign.start()] + meant + mended[sign.end() :]
    mended = " ".join(mended.split())
    is_bound = before.type in ("_NOT", "_TITLE") and " " in mended and code != "exclusion"
    if is_bound or ("|" in mended and (before.type or after.type)):
        mended = f"({mended})"
    return _Edit(code, *_span(token), mended)
