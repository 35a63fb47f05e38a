"""The query language: from what an analyst types to a tree of keywords."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from corpus.errors import InputError
from corpus.folding import fold

MAX_QUERY_CHARS = 6_000
MAX_KEYWORDS = 500
# Elasticsearch 7.17 allows 20 levels of `bool`, and the pager wraps the query in a few.
MAX_NESTING = 16

_GRAMMAR = r"""
    ?any_of: all_of (_OR all_of)*
    ?all_of: term (_AND? term)*
    ?term: atom | _NOT term -> negated
    ?atom: KEYWORD -> keyword
         | PHRASE -> phrase
         | _TITLE atom -> in_title
         | "(" any_of ")" -> group

    _OR.2: /\||OR(?![^\s("“”])/
    _AND.2: /\+|AND(?![^\s("“”])/
    _NOT.2: /[-−](?=\S)|NOT(?![^\s("“”])/
    _TITLE.2: /(title|标题):/i
    PHRASE: /"[^"]*"|[“”][^“”]*[“”]/
    // A hyphen inside a keyword is part of it, and so is ++ after a letter.
    KEYWORD: /[^\s+|()"“”−-]((?<=[A-Za-z])\+\+|[^\s+|()"“”])*/

    %ignore /\s+/
"""


class QueryError(InputError):
    def __init__(self, message: str, position: int | None = None) -> None:
        super().__init__(message)
        self.position = position


@dataclass(frozen=True)
class Keyword:
    text: str
    title_only: bool = False


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Expression", ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Expression", ...]


@dataclass(frozen=True)
class NoneOf:
    parts: tuple["Expression", ...]


Expression = Keyword | AllOf | AnyOf | NoneOf
EVERYTHING = AllOf(())


@lru_cache(maxsize=256)
def parse(query: str) -> Expression:
    """The query's meaning, with every keyword folded. An empty query matches everything."""
    if len(query) > MAX_QUERY_CHARS:
        raise QueryError(f"The query is over the limit of {MAX_QUERY_CHARS:,} characters.")
    text = _folded_with_capitals(query)
    if not text.strip():
        return EVERYTHING
    try:
        parsed: _Parsed = _PARSER.parse(text)  # type: ignore[assignment]
    except UnexpectedInput as error:
        raise _explained(error, text) from None
    if parsed.keywords > MAX_KEYWORDS:
        raise QueryError(f"The query is over the limit of {MAX_KEYWORDS} keywords.")
    return parsed.expression


def sought_keywords(expression: Expression, sought: bool = True) -> Iterator[Keyword]:
    """The keywords that a match may hold, as opposed to those it must lack."""
    if isinstance(expression, Keyword):
        if sought:
            yield expression
        return
    for part in expression.parts:
        yield from sought_keywords(part, sought != isinstance(expression, NoneOf))


def quoted(keyword: str) -> str:
    """Query text that means this keyword and nothing else."""
    text = _folded_with_capitals(keyword)
    if text.isalnum() and text not in ("AND", "OR", "NOT"):
        return keyword
    if '"' not in text:
        return f'"{keyword}"'
    if not {"“", "”"} & set(text):
        return f"“{keyword}”"
    raise QueryError(f"The keyword {keyword} holds both kinds of quotation mark. Remove one.")


def _folded_with_capitals(query: str) -> str:
    """Folding turns full-width operators into plain ones; AND, OR and NOT need their case."""
    return "".join(
        folded.upper() if typed.isupper() and folded.isascii() else folded
        for typed, folded in zip(query, fold(query), strict=True)
    )


@dataclass(frozen=True)
class _Parsed:
    """An expression with its size, known before anything recurses into it."""

    expression: Expression
    keywords: int = 1
    operator_depth: int = 0
    bracket_depth: int = 0

    def __post_init__(self) -> None:
        if max(self.operator_depth, self.bracket_depth) > MAX_NESTING:
            raise QueryError(f"The query is over the limit of {MAX_NESTING} levels of nesting.")


def _joined(operator: type[AllOf | AnyOf | NoneOf], parts: tuple[_Parsed, ...]) -> _Parsed:
    return _Parsed(
        operator(tuple(part.expression for part in parts)),
        sum(part.keywords for part in parts),
        max(part.operator_depth for part in parts) + 1,
        max(part.bracket_depth for part in parts),
    )


def _title_only(expression: Expression) -> Expression:
    if isinstance(expression, Keyword):
        return replace(expression, title_only=True)
    return replace(expression, parts=tuple(map(_title_only, expression.parts)))


@v_args(inline=True)
class _TreeBuilder(Transformer[Token, _Parsed]):
    def any_of(self, *parts: _Parsed) -> _Parsed:
        return _joined(AnyOf, parts)

    def all_of(self, *parts: _Parsed) -> _Parsed:
        return _joined(AllOf, parts)

    def negated(self, part: _Parsed) -> _Parsed:
        return _joined(NoneOf, (part,))

    def group(self, part: _Parsed) -> _Parsed:
        return replace(part, bracket_depth=part.bracket_depth + 1)

    def in_title(self, part: _Parsed) -> _Parsed:
        return replace(part, expression=_title_only(part.expression))

    def keyword(self, token: Token) -> _Parsed:
        return _Parsed(Keyword(fold(token)))

    def phrase(self, token: Token) -> _Parsed:
        if not (text := token[1:-1].strip()):
            raise _syntax_error("these quotation marks hold nothing", token.start_pos or 0)
        return _Parsed(Keyword(fold(text)))


_PARSER = Lark(_GRAMMAR, start="any_of", parser="lalr", lexer="basic", transformer=_TreeBuilder())


def _explained(error: UnexpectedInput, text: str) -> QueryError:
    token = getattr(error, "token", None)
    if token is not None and token.type == "$END":
        unclosed = "RPAR" in getattr(error, "expected", ())
        cause = "a parenthesis is not closed" if unclosed else "a keyword is missing at the end"
        return _syntax_error(cause, len(text))
    position = error.pos_in_stream or 0
    if text[position] in '"“”':
        return _syntax_error("this quotation mark is not closed", position)
    if text[position] in "-−":
        return _syntax_error("a minus must touch the keyword that it excludes", position)
    return _syntax_error(f"{token or text[position]} cannot stand here", position)


def _syntax_error(cause: str, position: int) -> QueryError:
    return QueryError(
        f"Syntax error at position {position}: {cause}. "
        'To search for an operator itself, put the keyword in quotes, as in "互联网+".',
        position,
    )
