"""The tree of divisions in `divisions.txt`, and which of them a person means by a name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from corpus.errors import InputError
from corpus.text.folding import fold
from phrases import joined, say

_ENTRY = re.compile(r"(\w+)(?:=(\w+))?([?!]?)")
_BETWEEN_NAMES = re.compile(r"[\s/·>-]")


@dataclass(eq=False)
class Region:
    name: str
    """With its suffix: 杭州市."""
    short: str
    short_is_common: bool
    name_is_common: bool
    parent: "Region | None" = field(repr=False)
    parts: list["Region"] = field(default_factory=list, repr=False)

    @property
    def above(self) -> list["Region"]:
        """The nearest first."""
        return [self.parent, *self.parent.above] if self.parent else []

    @property
    def level(self) -> int:
        """0 for a province, 1 for a city that has counties, and 2 for the rest."""
        return 0 if not self.parent else 1 if self.parts else 2

    @property
    def forms(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((self.short, self.name)))

    @property
    def label(self) -> str:
        """A name that `region_named` takes for this region and no other."""
        own = self.forms if self.level < 2 else (self.name,)
        with_parent = [each.short + self.name for each in self.above]
        return next(name for name in (*own, *with_parent) if _meant_by(name) == [self])

    def whole(self) -> Iterator["Region"]:
        """Itself, and every region in it."""
        yield self
        for part in self.parts:
            yield from part.whole()


def lines_of(file_name: str) -> list[str]:
    text = Path(__file__).with_name(file_name).read_text(encoding="utf-8")
    return [line for line in text.splitlines() if not line.startswith("#")]


@cache
def provinces() -> list[Region]:
    found: list[Region] = []
    for line in lines_of("divisions.txt"):
        first, *counties = line.split()
        if not line.startswith(" "):
            found.append(_added(first, None))
            continue
        city = _added(first, found[-1])
        for county in counties:
            _added(county, city)
    return found


def _added(entry: str, parent: Region | None) -> Region:
    [(name, short, mark)] = _ENTRY.findall(entry)
    short = short or (name[:-1] if len(name) > 2 else name)
    region = Region(
        name, short, short_is_common=bool(mark), name_is_common=mark == "!", parent=parent
    )
    if parent:
        parent.parts.append(region)
    return region


@cache
def bearers() -> dict[str, list[Region]]:
    """The regions that bear each folded name, with or without its suffix."""
    found = defaultdict(list)
    for province in provinces():
        for region in province.whole():
            for form in region.forms:
                found[fold(form)].append(region)
    return dict(found)


def foremost(regions: list[Region]) -> list[Region]:
    """吉林 is the province, and 西安 the city, though lesser places share those names."""
    return [each for each in regions if each.level == min(other.level for other in regions)]


def region_named(name: str) -> Region:
    """Takes 浙江, 杭州市, 北京朝阳 or 浙江省杭州市西湖区."""
    match _meant_by(name):
        case [region]:
            return region
        case []:
            raise InputError(say("region_error.unknown", name=name))
        case several:
            choices = joined("site.separator", (each.label for each in several))
            raise InputError(say("region_error.ambiguous", name=name, choices=choices))


def _meant_by(name: str) -> list[Region]:
    path = _BETWEEN_NAMES.sub("", fold(name))
    if not (found := bearers().get(path)):
        return foremost(list(dict.fromkeys(_along(path, None))))
    first = foremost(found)
    # Who types 朝阳 is as likely to mean Beijing's district as Liaoning's city.
    is_open = first[0].short_is_common and not all(
        first[0] in (each, *each.above) for each in found
    )
    return found if is_open and path != fold(first[0].name) else first


def _along(path: str, within: Region | None) -> Iterator[Region]:
    """Where a run of names leads, each of them lying in the one before."""
    for end in range(2, len(path) + 1):
        for region in bearers().get(path[:end], ()):
            if within is None or within in region.above:
                yield from _along(path[end:], region) if path[end:] else [region]
