"""Articles into stories. The result depends on the set of articles, not on how they arrived."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, filterfalse
from operator import attrgetter

import numpy as np

from corpus.reprints import is_reprint
from corpus.reprints.posts import rival_posts
from corpus.reprints.sketch import Sketch, containment, overlap

MAX_WITNESSES = 32
"""Only a story's first copies are compared with newcomers, which keeps a flood linear."""
MAX_BAND_HOLDERS = 64
"""A band that this many articles hold comes from a template or a footer, and takes no more."""
MAX_CANDIDATES = 8
MIN_ANCHOR_OVERLAP = 0.2
MIN_ANCHOR_CONTAINMENT = 0.5

Rule = Callable[[Sketch, Sketch], bool]


@dataclass
class Decisions:
    """The decisions of format 1, by article id. Later ones are layers: see `decisions.py`.

    The rule passes over a split article, and a merge joins the stories of all that it names.
    """

    split: set[str] = field(default_factory=set)
    merged: set[frozenset[str]] = field(default_factory=set)


class Shelf:
    """Articles by band."""

    def __init__(self, sketches: Iterable[Sketch] = (), only: set[int] | None = None) -> None:
        """With `only`, other bands are not filed: see `recurring_bands`."""
        self._holders: dict[int, tuple[Sketch, ...]] = {}
        # A flood fills dozens of bands, and bits count those far faster than their holders would.
        self._bit_of_full: dict[int, int] = {}
        self._full_bits_of: defaultdict[Sketch, int] = defaultdict(int)
        self._only = only
        for sketch in sketches:
            self.add(sketch)

    def add(self, sketch: Sketch) -> list[int]:
        """Returns the bands that had room for the article."""
        roomy = [*filterfalse(self._bit_of_full.__contains__, sketch.bands)]
        bands = roomy if self._only is None else self._only.intersection(roomy)
        held = {band: (*self._holders[band], sketch) for band in self._holders.keys() & bands}
        # Most bands are new, and those share one tuple.
        self._holders.update(dict.fromkeys(bands, (sketch,)) | held)
        for band, holders in held.items():
            if len(holders) == MAX_BAND_HOLDERS:
                bit = self._bit_of_full[band] = 1 << len(self._bit_of_full)
                for holder in holders:
                    self._full_bits_of[holder] |= bit
        return roomy

    def nearest(self, sketch: Sketch, limit: int = MAX_CANDIDATES) -> list[Sketch]:
        """The articles that share the most bands with this one. Full bands only break ties."""
        held = [*filter(None, map(self._holders.get, sketch.bands))]
        if not held:
            return []
        telling = Counter(chain(*(each for each in held if len(each) < MAX_BAND_HOLDERS)))
        full_bits = sum(filter(None, map(self._bit_of_full.get, sketch.bands)))

        def distance(other: Sketch) -> tuple[int, int, tuple[bool, float, int]]:
            in_full = (full_bits & self._full_bits_of.get(other, 0)).bit_count()
            return -telling.get(other, 0), -in_full, other.order

        return sorted(telling if len(telling) >= limit else set().union(*held), key=distance)[
            :limit
        ]


def recurring_bands(sketches: Iterable[Sketch]) -> set[int]:
    """Nearly every band is one article's alone, and shelving those would lead to no other."""
    bands = np.sort(np.fromiter(chain.from_iterable(each.bands for each in sketches), np.int64))
    return set(bands[1:][bands[1:] == bands[:-1]].tolist())


def group(
    sketches: Iterable[Sketch],
    decisions: Decisions,
    rule: Rule = is_reprint,
    bystanders: Iterable[Sketch] = (),
) -> list[list[Sketch]]:
    """Stories, each earliest first.

    In order of time, an article joins a story if it reprints that story's closest article. It must
    also overlap the story's anchor, its earliest article, so that stories cannot grow in chains.

    `bystanders` are in other stories. They take up places among an article's candidates, so that a
    part of the articles is grouped as it would be within the whole.
    """
    stories: list[list[Sketch]] = []
    story_of: dict[Sketch, list[Sketch]] = {}
    outside = set(bystanders)
    in_order = sorted(chain(sketches, outside), key=attrgetter("order"))
    shelf = Shelf(only=recurring_bands(in_order))

    def story_for(sketch: Sketch) -> list[Sketch]:
        closest_by_anchor: dict[Sketch, Sketch] = {}
        candidates = (each for each in shelf.nearest(sketch) if each in story_of)
        for witness in sorted(candidates, key=lambda each: -overlap(each, sketch)):
            closest_by_anchor.setdefault(story_of[witness][0], witness)
        for anchor, witness in closest_by_anchor.items():
            if rule(witness, sketch) and _fits(story_of[anchor], witness, sketch):
                return story_of[anchor]
        return []

    for sketch in in_order:
        if sketch in outside:
            shelf.add(sketch)
            continue
        if sketch.id in decisions.split:
            stories.append([sketch])
            continue
        story = story_of[sketch] = story_for(sketch)
        if not story:
            stories.append(story)
        story.append(sketch)
        if len(story) <= MAX_WITNESSES:
            shelf.add(sketch)
    return stories


def _fits(story: list[Sketch], witness: Sketch, sketch: Sketch) -> bool:
    """A post that names no town matches every town's, and must not bring them together."""
    says_more = len(sketch.spelt_post) > len(witness.spelt_post)
    if says_more and any(rival_posts(each, sketch) for each in story[:MAX_CANDIDATES]):
        return False
    return _stays_near(story, witness, sketch)


def _stays_near(story: list[Sketch], witness: Sketch, sketch: Sketch) -> bool:
    """A bare headline has no text to drift from, and a cut-off copy overlaps little."""
    anchor = next((each for each in story[:MAX_WITNESSES] if not each.is_headline), witness)
    return (
        anchor is witness
        or sketch.is_headline
        or overlap(anchor, sketch) >= MIN_ANCHOR_OVERLAP
        or containment(anchor, sketch) >= MIN_ANCHOR_CONTAINMENT
    )


def merge(stories: Sequence[list[Sketch]], decisions: Decisions) -> list[list[Sketch]]:
    """Join the stories that hold articles which an analyst put together."""
    joined = dict(enumerate(stories))
    place_of = {sketch.id: place for place, story in joined.items() for sketch in story}
    for ids in decisions.merged:
        if places := {place_of[each] for each in ids if each in place_of}:
            story = sorted(chain(*map(joined.pop, places)), key=attrgetter("order"))
            joined[min(places)] = story
            place_of.update((sketch.id, min(places)) for sketch in story)
    return list(joined.values())
