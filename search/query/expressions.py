"""What a query means: a tree of keywords. All of its text is folded."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Keyword:
    text: str
    title_only: bool = False
    body_only: bool = False
    verbatim: bool = field(default=False, compare=False)
    """It was quoted, and so takes no synonyms."""
    typed: str = field(default="", compare=False)
    """As it was spelled before folding."""


@dataclass(frozen=True)
class InField:
    """A value of a field, or else the term's own text, as in a credit line: 来源：北岭晚报."""

    field: str
    value: Keyword
    literal: Keyword


@dataclass(frozen=True)
class Near:
    """A keyword of each side, with at most `distance` characters between them."""

    left: tuple[Keyword, ...]
    right: tuple[Keyword, ...]
    distance: int


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Expression", ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Expression", ...]


@dataclass(frozen=True)
class NoneOf:
    parts: tuple["Expression", ...]


Leaf = Keyword | InField | Near
Expression = Leaf | AllOf | AnyOf | NoneOf
EVERYTHING = AllOf(())


def leaves(expression: Expression, sought: bool = True) -> Iterator[tuple[Leaf, bool]]:
    """Each leaf, and whether a match may hold it rather than must lack it."""
    if isinstance(expression, Leaf):
        yield expression, sought
        return
    for part in expression.parts:
        yield from leaves(part, sought != isinstance(expression, NoneOf))


def keywords_in(leaf: Leaf) -> tuple[Keyword, ...]:
    """What it looks for in the text."""
    if isinstance(leaf, InField):
        return (leaf.value,) if leaf.field == "content" else ()
    return leaf.left + leaf.right if isinstance(leaf, Near) else (leaf,)


def sought_keywords(expression: Expression, sought: bool = True) -> Iterator[Keyword]:
    """The keywords that a match may hold, as opposed to those it must lack."""
    for leaf, is_sought in leaves(expression, sought):
        if is_sought:
            yield from keywords_in(leaf)


def with_leaves(expression: Expression, change: Callable[[Leaf], Expression]) -> Expression:
    if isinstance(expression, Leaf):
        return change(expression)
    return replace(expression, parts=tuple(with_leaves(each, change) for each in expression.parts))


def with_keywords(
    expression: Expression, change: Callable[[Keyword], tuple[Keyword, ...]]
) -> Expression:
    """The expression with each keyword replaced by any of some others."""

    def changed(leaf: Leaf) -> Expression:
        if isinstance(leaf, Near):
            left, right = (
                tuple(dict.fromkeys(new for old in side for new in change(old)))
                for side in (leaf.left, leaf.right)
            )
            return Near(left, right, leaf.distance)
        if isinstance(leaf, Keyword):
            return any_of(*change(leaf))
        values = change(leaf.value) if keywords_in(leaf) else (leaf.value,)
        return any_of(*(replace(leaf, value=value) for value in values))

    return with_leaves(expression, changed)


def any_of(*parts: Expression) -> Expression:
    return parts[0] if len(parts) == 1 else AnyOf(parts)
