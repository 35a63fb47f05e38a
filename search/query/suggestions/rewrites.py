"""Other readings of the signs in a query."""

import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple, cast

from lark import Token

from corpus.folding import fold
from search.query.fields import FIELDS
from search.query.tokens import tokens_of

Reason = Literal[
    "operator",
    "exclusion",
    "separator",
    "field",
    "unquoted",
    "same_sound",
    "keywords",
    "fewer_keywords",
    "filter",
]

OPERATOR = re.compile(r"(?<![a-z])(?:and|or|not|near(?:/[0-9]+)?)(?![a-z])")
_SIGN = re.compile(
    rf"""(?P<operator> {OPERATOR.pattern} )
       # Not the hyphen of COVID-19.
       | (?P<exclusion> (?<=[^ -~])[-−–—]+(?=.) | [-−–—]+(?=[^ -~]) | (?<=[a-z])-(?=[a-z]) | ^! )
       | (?P<separator> [,、;&/]+ )""",
    re.VERBOSE,
)
_OPERATORS = {"and": " ", "or": " OR ", "not": " -", "near": " NEAR/20 "}


class Rewrite(NamedTuple):
    q: str
    reason: Reason


def rewrites_of(query: str) -> list[Rewrite]:
    """Some may not parse. Each mends every keyword that it can, not only the first."""
    tokens = list(tokens_of(query))
    found: dict[str, Reason] = {}
    # A comma may mean either; the first reading is the narrower.
    for separator in (" ", "|"):
        mended = {token.start_pos: _mended(token, separator) for token in tokens}
        if changes := {at: change for at, change in mended.items() if change}:
            texts = {at: change.q for at, change in changes.items()}
            found.setdefault(replaced(query, texts), next(iter(changes.values())).reason)
    for rewrite in _other_readings(query, tokens):
        found.setdefault(*rewrite)
    return [Rewrite(*each) for each in found.items() if each[0] not in ("", query)]


def replaced(query: str, texts: Mapping[int | None, str]) -> str:
    """The query with other text for the tokens that start at these places."""
    tokens = list(tokens_of(query))
    result, done = "", 0
    for before, token in zip([None, *tokens], tokens, strict=False):
        text = texts.get(token.start_pos, token)
        is_bound = before and before.type in ("_NOT", "_TITLE") and " " in text
        if text != token and (is_bound or ("|" in text and len(tokens) > 1)):
            text = f"({text})"
        if text and not (result == "-" or result.endswith((" -", "(-"))):
            result += query[done : token.start_pos]
        result, done = result + text, token.end_pos or 0
    return result.strip()


def _mended(token: Token, separator: str) -> Rewrite | None:
    signs = list(_SIGN.finditer(fold(token))) if token.type == "KEYWORD" else []
    text = str(token)
    for sign in reversed(signs):
        if sign["separator"]:
            meant = " " if "&" in sign[0] else separator
        else:
            meant = " -" if sign["exclusion"] else _OPERATORS.get(sign[0], f" {sign[0].upper()} ")
        text = text[: sign.start()] + meant + text[sign.end() :]
    if not signs:
        return None
    return Rewrite(" ".join(text.split()).strip("|"), cast(Reason, signs[0].lastgroup))


def _other_readings(query: str, tokens: list[Token]) -> Iterator[Rewrite]:
    for token in tokens:
        name, colon, value = fold(token).partition(":")
        if token.type == "PHRASE":
            yield Rewrite(replaced(query, {token.start_pos: token[1:-1]}), "unquoted")
        elif token.type == "KEYWORD" and colon and name in FIELDS:
            if not value:
                yield Rewrite(query[: token.end_pos] + query[token.end_pos :].lstrip(), "field")
            elif FIELDS[name] not in ("content", "tone"):
                partial = f"{token[: len(name) + 1]}*{token[len(name) + 1 :].strip('*')}*"
                yield Rewrite(replaced(query, {token.start_pos: partial}), "field")
