"""The stages of an affair, cut from its trend."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

StageKind = Literal["outbreak", "peak", "decline", "revival"]

_MOST_WAVES = 5
_LEAST_CREST = 3
# Of the highest crest.
_LEAST_SHARE = 0.2
# Of a wave's own crest: it lasts while the trend is above this, and ends after a lull.
_EBB = 1 / 3
_LULL_STEPS = 2


@dataclass(frozen=True, slots=True)
class Stretch:
    """Steps of the trend, both ends included."""

    kind: StageKind
    first: int
    last: int
    crest: int | None = None
    """The busiest step of a wave. A decline has none, nor has the rise to the first crest."""


def stretches_of(trend: Sequence[int]) -> list[Stretch]:
    """They cover the trend, in order. There are none if it is too thin or too flat for a wave.

    The highest wave is the peak. An earlier first wave is the outbreak, and any other a revival.
    """
    waves = _waves(trend)
    if not waves:
        return []
    highest, stretches, done = waves[0], [], 0
    for wave in sorted(waves):
        first, crest, last = wave
        if done:
            stretches.append(Stretch("decline", done, first - 1))
            stretches.append(Stretch("peak" if wave == highest else "revival", first, last, crest))
        elif wave != highest:
            stretches.append(Stretch("outbreak", 0, last, crest))
        else:
            rise = first or crest
            stretches += [Stretch("outbreak", 0, rise - 1), Stretch("peak", rise, last, crest)]
        done = last + 1
    stretches.append(Stretch("decline", done, len(trend) - 1))
    return [each for each in stretches if each.first <= each.last]


def _waves(trend: Sequence[int]) -> list[tuple[int, int, int]]:
    """The first step, crest and last step of each, highest first."""
    least = max(_LEAST_CREST, _LEAST_SHARE * max(trend, default=0))
    waves: list[tuple[int, int, int]] = []
    crests = (step for step, articles in enumerate(trend) if articles >= least)
    for crest in sorted(crests, key=lambda step: -trend[step]):
        first, last = _reach(trend, crest, -1), _reach(trend, crest, 1)
        if all(last < start or end < first for start, _, end in waves):
            waves.append((first, crest, last))
        if len(waves) == _MOST_WAVES:
            break
    return waves


def _reach(trend: Sequence[int], crest: int, direction: int) -> int:
    reached, step = crest, crest + direction
    while 0 <= step < len(trend) and abs(step - reached) <= _LULL_STEPS:
        if trend[step] >= _EBB * trend[crest]:
            reached = step
        step += direction
    return reached
