"""A query cut into operators and keywords."""

import re
from collections.abc import Iterator

from lark import Token

from corpus.folding import fold
from search.query.errors import query_error
from search.query.fields import FIELDS

_TOKEN = re.compile(
    r"""(?P<_OR> \| | OR(?![^\s("“”]) )
      | (?P<_AND> \+ | AND(?![^\s("“”]) )
      | (?P<_NOT> [-−](?=\S) | NOT(?![^\s("“”]) )
      | (?P<_TITLE> (?i:title:|标题:)+ )
      | (?P<_OPEN> \( )
      | (?P<_CLOSE> \) )
      | (?P<PHRASE> "[^"]*" | [“”][^“”]*[“”] )
      # A hyphen inside a keyword is part of it, and so is ++ after a letter.
      | (?P<KEYWORD> [^\s+|()"“”−-] ( (?<=[A-Za-z])\+\+ | [^\s+|()"“”] )* )
      | (?P<STRAY> \S )""",
    re.VERBOSE,
)
NEAR = re.compile(r"NEAR/([0-9]+)")
_ENDS_A_SIDE = ("KEYWORD", "PHRASE", "_CLOSE")
_BEGINS_A_SIDE = ("KEYWORD", "PHRASE", "_OPEN", "_TITLE", "_NOT")


def tokens_of(query: str) -> Iterator[Token]:
    """Each token's value is as it was typed.

    NEAR/5, a field's name and ~ are operators only where one can stand, and keywords elsewhere.
    """
    found = list(_TOKEN.finditer(folded_with_capitals(query)))
    kind = None
    for token, following in zip(found, [*found[1:], None], strict=False):
        kind = _kind(token, kind, following)
        start, end = token.span()
        if kind == "STRAY":
            raise query_error("detached_minus" if token[0] in "-−" else "unclosed_quote", start)
        yield Token(kind, query[start:end], start, end_pos=end)


def folded_with_capitals(query: str) -> str:
    """Folding turns full-width operators into plain ones; AND, OR and NOT need their case."""
    return "".join(
        folded.upper() if typed.isupper() and folded.isascii() else folded
        for typed, folded in zip(query, fold(query), strict=True)
    )


def _kind(token: re.Match[str], before: str | None, following: re.Match[str] | None) -> str:
    if token.lastgroup != "KEYWORD" or following is None:
        return str(token.lastgroup)
    if (
        NEAR.fullmatch(token[0])
        and before in _ENDS_A_SIDE
        and following.lastgroup in _BEGINS_A_SIDE
    ):
        return "NEAR"
    touches = following.lastgroup if following.start() == token.end() else None
    if touches in ("PHRASE", "_OPEN") and token[0][-1] == ":" and token[0][:-1].lower() in FIELDS:
        return "FIELD"
    return "_LOOSELY" if token[0] == "~" and touches == "PHRASE" else "KEYWORD"
