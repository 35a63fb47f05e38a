"""What can be wrong with a query. A code keeps its meaning, so that clients can word it anew."""

from corpus.errors import InputError

_QUOTE_IT = 'To search for an operator itself, put the keyword in quotes, as in "互联网+".'
_SYNTAX_FAULTS = {
    "unclosed_parenthesis": "a parenthesis is not closed",
    "missing_keyword": "a keyword is missing at the end",
    "unclosed_quote": "this quotation mark is not closed",
    "empty_quotes": "these quotation marks hold nothing",
    "detached_minus": "a minus must touch the keyword that it excludes",
    "misplaced": "{sign} cannot stand here",
}
MESSAGES = {
    **{
        code: f"Syntax error at position {{position}}: {cause}. {_QUOTE_IT}"
        for code, cause in _SYNTAX_FAULTS.items()
    },
    "too_long": "The query is over the limit of {limit:,} characters.",
    "too_many_keywords": "The query is over the limit of {limit} keywords.",
    "too_deep": "The query is over the limit of {limit} levels of nesting.",
    "too_far": "The distance of NEAR is over the limit of {limit:,} characters.",
    "long_pattern": "A name with * is over the limit of {limit} characters.",
    "mixed_quotes": "The keyword {keyword} holds both kinds of quotation mark. Remove one.",
    "too_broad": (
        "The query is more than the engine takes at once. Beside NEAR, write a keyword of one "
        "character as words (上涨|大涨 for 涨). Otherwise use fewer keywords, or quote some so "
        "that they take no synonyms."
    ),
}


class QueryError(InputError):
    code: str | None = None
    values: dict[str, str | int] | None = None

    def __init__(self, message: str, position: int | None = None) -> None:
        super().__init__(message)
        self.position = position


def query_error(code: str, position: int | None = None, **values: str | int) -> QueryError:
    error = QueryError(MESSAGES[code].format(position=position, **values), position)
    error.code, error.values = code, values
    return error
