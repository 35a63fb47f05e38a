"""Whom and where many texts are about, without the bylines that they carry."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import rjieba

from corpus.names.chains import Kind, Span
from corpus.names.forms import Name, completed, full_forms
from corpus.names.tagger import shipped_tagger
from corpus.text.folding import fold

_CREDIT = re.compile(
    r"(?m:^)[^\n。,]{0,20}?\d ?日 ?(?:电|讯|消息)(?![视影话子信力动])"
    r"|[^\W\d]{2,8}(?<=[报网社经技闻])(?:讯|消息)(?=[ (:])"
    r"|\([^()\n]{0,12}(?:记者|通讯员)[^()\n]{0,20}\)"
    r"|(?:来源|编辑|作者|责编|摄影|记者|校对) ?[:/|] ?[^\s,。]{2,10}"
)
_BUILT_PLACE = re.compile("..(?:小区|公寓|大厦|广场|花园|社区|街道)$")
_SHARE_AS_FIRM = 0.25
_IS_A_NAME = re.compile(r"\w[\w·・ .&-]{0,28}\w").fullmatch


@dataclass(frozen=True)
class Named:
    name: str
    kind: Kind
    forms: list[str]
    """Every way in which the texts write it, the commonest first."""
    texts: list[int]
    """The places of the texts that name it."""


def named_in(texts: Sequence[str]) -> list[Named]:
    """Those that the most texts name come first."""
    tagged = zip(texts, shipped_tagger().spans_in_each(texts), strict=True)
    spans = [(span, place) for place, each in enumerate(tagged) for span in _uncredited(*each)]
    whole = completed([(texts[at][a:b], texts[at][b : b + 1]) for (a, b, _), at in spans])
    uses = [((name, span.kind), place) for name, (span, place) in zip(whole, spans, strict=True)]
    counts = Counter(name for name, _ in uses)
    meant = {name: _corrected(name, counts) for name in counts}
    uses = [(meant[name], place) for name, place in uses]
    holders: defaultdict[str, set[int]] = defaultdict(set)
    for (written, _), place in uses:
        holders[written].add(place)
    full = full_forms(name for name, _ in uses)
    forms: defaultdict[Name, list[str]] = defaultdict(list)
    for form in sorted(holders, key=lambda each: (-len(holders[each]), each)):
        forms[full[form]].append(form)
    named = [
        Named(written[0], kind, written, sorted(set().union(*map(holders.__getitem__, written))))
        for (_, kind), written in forms.items()
    ]
    return sorted(named, key=lambda each: (-len(each.texts), each.name))


def _uncredited(text: str, spans: Iterable[Span]) -> Iterator[Span]:
    """A single character, as in 中美, is too short to show or to search for."""
    credits = [each.span() for each in _CREDIT.finditer(fold(text))]
    for start, end, kind in spans:
        if _IS_A_NAME(text, start, end) and not any(a <= start < b for a, b in credits):
            yield Span(start, end, kind)


def _corrected(name: Name, counts: Counter[Name]) -> Name:
    """The tagger takes some places and firms for people, and 浙江杭州人 for an organisation."""
    written, kind = name
    folded = fold(written)
    if kind == "person" and (_BUILT_PLACE.search(folded) or _is_a_listed_place(folded)):
        return written, "place"
    if (
        kind == "person"
        and counts[f"{written}公司", "organisation"] >= _SHARE_AS_FIRM * counts[name]
    ):
        return written, "organisation"
    if folded.endswith("人") and _is_a_listed_place(folded[:-1]):
        return written[:-1], "place"
    return _without_title(name, counts)


def _is_a_listed_place(folded: str) -> bool:
    """By jieba's dictionary, whose places of two characters are often people too."""
    return len(folded) > 2 and all(tag == "ns" and len(w) > 1 for w, tag in rjieba.tag(folded))


def _without_title(name: Name, counts: Counter[Name]) -> Name:
    """The tagger sometimes takes a role, as in 司机张大明, for a part of the name."""
    written, kind = name
    bare = (written[-3:], kind)
    is_titled = kind == "person" and len(written) > 4 and written.isalpha()
    return bare if is_titled and counts[bare] > counts[name] else name
