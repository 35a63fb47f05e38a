"""The query language: from what an analyst types to a tree of keywords."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedToken, v_args
from lark.lexer import Lexer

from corpus.text.cleaning import composed
from corpus.text.folding import fold
from corpus.text.matching import fenced
from search.query.errors import query_error
from search.query.expressions import (
    EVERYTHING,
    AllOf,
    AnyOf,
    Expression,
    InField,
    Keyword,
    Leaf,
    Near,
    NoneOf,
    any_of,
    keywords_in,
    leaves,
)
from search.query.fields import FIELDS, in_field, in_title
from search.query.tokens import folded_with_capitals, tokens_of

# The index keeps a text's two readings further apart than this.
MAX_DISTANCE = 10_000


def near(left: Expression, right: Expression, distance: int) -> Expression:
    """Each part of a group must be near, or any, or none, as the group's operator says."""
    lefts, rights = _alternatives(left), _alternatives(right)
    if lefts and rights:
        return Near(lefts, rights, distance)
    group, other = (right, left) if lefts else (left, right)
    if isinstance(group, Near):
        return AllOf((group, near(any_of(*keywords_in(group)), other, distance)))
    assert isinstance(group, AllOf | AnyOf | NoneOf)
    parts = replace(group, parts=tuple(near(part, other, distance) for part in group.parts))
    # 云溪 NEAR/5 -招聘 still asks for 云溪.
    return AllOf((other, parts)) if isinstance(group, NoneOf) else parts


def _alternatives(side: Expression) -> tuple[Keyword, ...]:
    """Empty unless the side is no more than a choice of keywords."""
    if isinstance(side, Keyword):
        return (side,)
    if isinstance(side, InField):
        return keywords_in(side) or (side.literal,)
    lists = [_alternatives(part) for part in side.parts] if isinstance(side, AnyOf) else []
    return tuple(each for keywords in lists for each in keywords) if all(lists) else ()


def width_of(side: Expression) -> int:
    """A bound on how often `near` repeats the other side."""
    if isinstance(side, Keyword | InField) or _alternatives(side):
        return 1
    if isinstance(side, Near):
        return 2
    return sum(map(width_of, side.parts)) + isinstance(side, NoneOf)


def depth_of(pairs: Expression) -> int:
    """`near` puts one side's groups inside the other's."""
    return 0 if isinstance(pairs, Leaf) else 1 + max(map(depth_of, pairs.parts))


def length_of(pairs: Expression) -> int:
    """The engine gets a clause for each of these characters."""
    return sum(len(each.text) for leaf, _ in leaves(pairs) for each in keywords_in(leaf))


MAX_QUERY_CHARS = 6_000
MAX_KEYWORDS = 500
# Elasticsearch 7.17 allows 20 levels of `bool`, and the pager wraps the query in a few.
MAX_NESTING = 16

_GRAMMAR = """
    ?any_of: all_of (_OR all_of)*
    ?all_of: term (_AND? term)*
    ?term: chain | _NOT term -> negated
    ?chain: atom (NEAR side)*
    ?side: atom | _NOT side -> negated
    ?atom: last | (item _EITHER)+ last -> any_of
    ?last: item
         | _TITLE atom -> in_title
         | FIELD atom -> in_field
    ?item: KEYWORD -> keyword
         | PHRASE -> phrase
         | _LOOSELY PHRASE -> loose_phrase
         | _OPEN any_of _CLOSE -> group

    %declare _OR _EITHER _AND _NOT NEAR KEYWORD PHRASE _LOOSELY _TITLE FIELD _OPEN _CLOSE
"""


@lru_cache(maxsize=256)
def parse(query: str) -> Expression:
    """The query's meaning, with every keyword folded. An empty query matches everything."""
    if len(query) > MAX_QUERY_CHARS:
        raise query_error("too_long", limit=MAX_QUERY_CHARS)
    if not fold(query).strip():
        return EVERYTHING
    try:
        parsed: _Parsed = _PARSER.parse(query)  # type: ignore[assignment]
    except UnexpectedToken as error:
        if error.token.type == "$END":
            code = "unclosed_parenthesis" if "_CLOSE" in error.expected else "missing_keyword"
            raise query_error(code, len(query)) from None
        raise query_error("misplaced", error.token.start_pos, sign=str(error.token)) from None
    return parsed.expression


def quoted(keyword: str) -> str:
    """Query text that means this keyword and no operator."""
    text = folded_with_capitals(keyword)
    if text.isalnum() and text not in ("AND", "OR", "NOT"):
        return keyword
    if '"' not in text:
        return f'"{keyword}"'
    if not {"“", "”"} & set(text):
        return f"“{keyword}”"
    raise query_error("mixed_quotes", keyword=keyword)


def loosely_quoted(keyword: str) -> str:
    """Like `quoted`, for a keyword that is to take its synonyms all the same."""
    text = quoted(keyword)
    return keyword if text == keyword else f"~{text}"


@dataclass(frozen=True)
class _Parsed:
    """An expression with its size, known before anything recurses into it."""

    expression: Expression
    keywords: int = 1
    operator_depth: int = 0
    bracket_depth: int = 0
    near_chars: int = 0
    """In the keywords beside NEAR, as often as it repeats them."""

    def __post_init__(self) -> None:
        if max(self.operator_depth, self.bracket_depth) > MAX_NESTING:
            raise query_error("too_deep", limit=MAX_NESTING)
        if self.keywords > MAX_KEYWORDS:
            raise query_error("too_many_keywords", limit=MAX_KEYWORDS)
        if self.near_chars > MAX_QUERY_CHARS:
            raise query_error("too_broad")


# What a keyword of invisible characters comes to. It plays no part in its group.
_NOTHING = _Parsed(EVERYTHING, keywords=0)


def _joined(operator: type[AllOf | AnyOf | NoneOf], parts: tuple[_Parsed, ...]) -> _Parsed:
    if not (parts := tuple(part for part in parts if part.keywords)):
        return _NOTHING
    return _Parsed(
        operator(tuple(part.expression for part in parts)),
        sum(part.keywords for part in parts),
        max(part.operator_depth for part in parts) + 1,
        max(part.bracket_depth for part in parts),
        sum(part.near_chars for part in parts),
    )


def _near(left: _Parsed, operator: Token, right: _Parsed) -> _Parsed:
    digits = fold(operator).partition("/")[2].lstrip("0") or "0"
    if len(digits) > len(str(MAX_DISTANCE)) or int(digits) > MAX_DISTANCE:
        raise query_error("too_far", operator.start_pos, limit=MAX_DISTANCE)
    both = _joined(AllOf, (left, right))
    if not (left.keywords and right.keywords):
        return both
    if width_of(left.expression) * width_of(right.expression) > MAX_KEYWORDS:
        raise query_error("too_broad")
    pairs = near(left.expression, right.expression, int(digits))
    depth = max(both.operator_depth, depth_of(pairs))
    return replace(both, expression=pairs, operator_depth=depth, near_chars=length_of(pairs))


def _keyword(typed: str, verbatim: bool = False) -> _Parsed:
    text = fold(typed := composed(typed))
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    keyword = Keyword(text[start:end], verbatim=verbatim, typed=typed[start:end])
    return _Parsed(keyword) if fenced(text) else _NOTHING


@v_args(inline=True)
class _TreeBuilder(Transformer[Token, _Parsed]):
    def any_of(self, *parts: _Parsed) -> _Parsed:
        return _joined(AnyOf, parts)

    def all_of(self, *parts: _Parsed) -> _Parsed:
        return _joined(AllOf, parts)

    def negated(self, part: _Parsed) -> _Parsed:
        return _joined(NoneOf, (part,))

    def chain(self, *parts: Any) -> _Parsed:
        links = tuple(map(_near, parts[::2], parts[1::2], parts[2::2]))
        return links[0] if len(links) == 1 else _joined(AllOf, links)

    def group(self, part: _Parsed) -> _Parsed:
        return replace(part, bracket_depth=part.bracket_depth + 1)

    def in_title(self, part: _Parsed) -> _Parsed:
        return replace(part, expression=in_title(part.expression))

    def in_field(self, name: str, part: _Parsed) -> _Parsed:
        return replace(part, expression=in_field(fold(name[:-1]), part.expression))

    def keyword(self, token: Token) -> _Parsed:
        name, _, value = fold(token).partition(":")
        if name in FIELDS and fenced(value):
            return self.in_field(f"{name}:", _keyword(token[-len(value) :]))
        return _keyword(str(token))

    def phrase(self, token: Token, verbatim: bool = True) -> _Parsed:
        if not fold(token[1:-1]).strip():
            raise query_error("empty_quotes", token.start_pos)
        return _keyword(token[1:-1], verbatim)

    def loose_phrase(self, token: Token) -> _Parsed:
        return self.phrase(token, verbatim=False)


class _Lexer(Lexer):
    def __init__(self, _: object) -> None:
        pass

    def lex(self, query: str) -> Iterator[Token]:  # type: ignore[override]
        return tokens_of(query)


_PARSER = Lark(_GRAMMAR, start="any_of", parser="lalr", lexer=_Lexer, transformer=_TreeBuilder())
