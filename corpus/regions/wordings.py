"""What a text has to say for it to name a region, or a place in it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from corpus.regions.divisions import Region, bearers, foremost, lines_of, provinces
from corpus.text.folding import fold


@dataclass(frozen=True)
class Wording:
    """All of its texts are folded."""

    phrase: str
    not_inside: tuple[str, ...] = ()
    """Longer phrases that mean something else: 马鞍山 for 鞍山."""
    not_with: tuple[str, ...] = ()
    """Where a namesake lies. 朝阳区 is not Beijing's in a text that names 长春."""


@cache
def wordings_of(region: Region) -> tuple[Wording, ...]:
    """A text names the region if it has any of them."""
    inside = list(region.whole())
    alone = [wording for each in inside for wording in _alone(each)]
    # 杭州西湖 adds nothing where 杭州 is sought too, and the engine allows only so many clauses.
    enough = {wording.phrase for wording in alone if not wording.not_with}
    beside = [
        Wording(phrase)
        for each in inside
        for phrase in _beside_its_city(each)
        if enough.isdisjoint(_pieces_of(phrase))
    ]
    return tuple(dict.fromkeys([*alone, *beside]))


def _alone(region: Region) -> Iterator[Wording]:
    if phrase := _own_phrase(region):
        namesakes = [each for each in bearers()[phrase] if each is not region]
        rivals = [] if foremost(bearers()[phrase]) == [region] else namesakes
        elsewhere = {above for each in rivals for above in each.above} - {*region.above}
        longer = {
            other
            for other, meant in _longer_phrases().get(phrase, ())
            if meant is None or region not in (meant, *meant.above)
        }
        not_with = {fold(each.short) for each in elsewhere}
        yield Wording(phrase, tuple(sorted(longer)), tuple(sorted(not_with)))


def _own_phrase(region: Region) -> str:
    """The shortest of its names that can stand alone, if any can."""
    short = fold(region.short)
    if not region.short_is_common and foremost(bearers()[short]) == [region]:
        return short
    return "" if region.name_is_common else fold(region.name)


def _beside_its_city(region: Region) -> list[str]:
    return [fold(form + region.short) for above in region.above for form in above.forms]


@cache
def _longer_phrases() -> dict[str, list[tuple[str, Region | None]]]:
    """For each piece of a name, the phrases that hold it, and the region that each means."""
    phrases: list[tuple[str, Region | None]] = [
        (fold(phrase), None) for line in lines_of("misleading.txt") for phrase in line.split()
    ]
    for province in provinces():
        for each in province.whole():
            phrases.append((_own_phrase(each) or fold(each.name), each))
            if foremost(bearers()[fold(each.short)])[0].level < each.level:  # 青海海南, 天津河北
                phrases += [(phrase, each) for phrase in _beside_its_city(each)]
    holding = defaultdict(list)
    for phrase, region in phrases:
        for piece in _pieces_of(phrase) - {phrase}:
            holding[piece].append((phrase, region))
    return dict(holding)


def _pieces_of(phrase: str) -> set[str]:
    ends = range(len(phrase) + 1)
    return {phrase[start:end] for start in ends for end in ends[start + 2 :]}
