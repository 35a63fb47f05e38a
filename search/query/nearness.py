"""What NEAR means between groups, in terms of pairs of lists of keywords."""

from dataclasses import replace

from search.query.expressions import (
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
