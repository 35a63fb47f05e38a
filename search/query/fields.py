"""The fields that a query can name, and what naming one does to the keywords under it."""

from dataclasses import replace

from corpus.text.folding import fold
from corpus.tone.labels import tone_named
from search.query.criteria import LABELS
from search.query.errors import query_error
from search.query.expressions import (
    Expression,
    InField,
    Keyword,
    Leaf,
    with_keywords,
    with_leaves,
)

# The engine works a longer one into an automaton for many seconds, or gives up.
MAX_PATTERN_CHARS = 100

_CHINESE_NAMES = {
    "来源": "source",
    "作者": "author",
    "标签": "tag",
    "分类": "category",
    "正文": "content",
    "倾向": "tone",
}
_OTHER_NAMES = dict.fromkeys(("情感", "情感倾向", "sentiment"), "tone") | {"内容": "content"}
FIELDS = _CHINESE_NAMES | _OTHER_NAMES | {field: field for field in _CHINESE_NAMES.values()}
"""By folded name. The title is not among them: it is an operator, with no text of its own."""


def names_a_field(keyword: str) -> bool:
    name, colon, _ = fold(keyword).partition(":")
    return bool(colon) and name in FIELDS


def in_title(expression: Expression) -> Expression:
    plain = with_leaves(
        expression, lambda leaf: leaf.literal if isinstance(leaf, InField) else leaf
    )
    return with_keywords(plain, lambda each: (replace(each, title_only=True, body_only=False),))


def in_field(name: str, expression: Expression) -> Expression:
    """A keyword that has a field already keeps it."""
    field = FIELDS[name]

    def scoped(keyword: Keyword) -> Keyword:
        return replace(keyword, body_only=field == "content" and not keyword.title_only)

    def changed(leaf: Leaf) -> Expression:
        if isinstance(leaf, Keyword) and not leaf.title_only:
            if field in LABELS and "*" in leaf.text and len(leaf.text) > MAX_PATTERN_CHARS:
                raise query_error("long_pattern", limit=MAX_PATTERN_CHARS)
            literal = Keyword(f"{name}:{leaf.text}", verbatim=True, typed=f"{name}:{leaf.typed}")
            is_text = field == "tone" and not tone_named(leaf.text)
            return literal if is_text else InField(field, scoped(leaf), literal)
        return with_keywords(leaf, lambda each: (scoped(each),)) if field == "content" else leaf

    return with_leaves(expression, changed)
