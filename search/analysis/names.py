"""The sources, authors, categories or tags whose names hold what someone has typed so far."""

from collections import defaultdict
from functools import cache

from pydantic import BaseModel

from corpus.text.folding import fold
from search.analysis.reach import Share
from search.paging.ranking import Ranking
from search.query.criteria import Label
from search.query.filters import field_of

MAX_NAMES = 100
# An engine takes a pattern of 1,000 characters, and each typed one becomes several.
_MAX_TYPED_CHARS = 60
# Alphabets, the ideographic space, ideographs, and full-width forms.
_FOLDED_BLOCKS = (range(0x20, 0x530), [0x3000], range(0x4E00, 0xA000), range(0xFF01, 0xFF5F))


class FoundNames(BaseModel):
    names: list[Share]
    has_more: bool


def names_among(ranking: Ranking, label: Label, typed: str = "", size: int = 20) -> FoundNames:
    """Commonest first. The search's own filters on this label are lifted, so more can be added."""
    terms = {"field": field_of(label), "size": size + 1, "shard_size": 10_000}
    if pieces := fold(typed[:_MAX_TYPED_CHARS]).split():
        terms["include"] = ".*".join(["", *("".join(map(_any_form, each)) for each in pieces), ""])
    lifted = ranking.changed(**{label: (), f"exclude_{label}": ()})
    buckets = lifted.aggregate({"names": {"terms": terms}})["names"]["buckets"]
    return FoundNames(
        names=[Share(name=each["key"], articles=each["doc_count"]) for each in buckets[:size]],
        has_more=len(buckets) > size,
    )


def _any_form(folded: str) -> str:
    """Names are stored as written, so the pattern lists every character that folds to this one."""
    forms = sorted({folded, *_forms().get(folded, ())})
    return "[" + "".join(form if form.isalnum() else f"\\{form}" for form in forms) + "]"


@cache
def _forms() -> dict[str, list[str]]:
    characters = "".join(chr(point) for block in _FOLDED_BLOCKS for point in block)
    forms = defaultdict(list)
    for character, folded in zip(characters, fold(characters), strict=True):
        if character != folded:
            forms[folded].append(character)
    return forms
