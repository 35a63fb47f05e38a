"""The statements of articles, with speaker and text as each article writes them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from more_itertools import chunked

from corpus.names import Kind, Span, shipped_tagger
from corpus.statements.attributions import Attribution, attributions_in, without_quotations
from corpus.statements.speakers import Speakers, looks_back
from corpus.text.folding import fold

_TEXTS_AT_ONCE = 200
_BULLETS = "①②③④⑤⑥⑦⑧⑨⑩"
_SPELT_OUT = re.compile("(?<=.)[(（][A-Za-z .-]*[)）]?$")
_ONE_QUOTATION = re.compile(r'[“「"]([^“”「」"]+)[”」"]。?')


@dataclass(frozen=True, slots=True)
class Statement:
    speaker: str
    kind: Kind
    text: str
    """The sentence that was said, or all of a direct quotation."""
    start: int
    """Where `text` begins in the article's text."""
    after_speaker: str = ""
    """The character that follows the name there, which shows if it was cut short."""


def statements_in(text: str) -> list[Statement]:
    return next(statements_in_each([text]))


def statements_in_each(texts: Iterable[str]) -> Iterator[list[Statement]]:
    """Far faster than one by one. Only the words before a verb of speech are tagged."""
    for batch in chunked(texts, _TEXTS_AT_ONCE):
        bares = [without_quotations(fold(text)) for text in batch]
        attributions = [list(attributions_in(bare)) for bare in bares]
        leads = [
            (text, _lead_start(bare, each), each.cue_end + 1)
            for text, bare, found in zip(batch, bares, attributions, strict=True)
            for each in found
        ]
        tagged = shipped_tagger().spans_in_each(text[start:end] for text, start, end in leads)
        names = (
            [_placed(each, start, text) for each in spans]
            for (text, start, _), spans in zip(leads, tagged, strict=True)
        )
        for text, bare, found in zip(batch, bares, attributions, strict=True):
            yield list(_statements(text, bare, [(each, next(names)) for each in found]))


def _lead_start(bare: str, attribution: Attribution) -> int:
    return attribution.before if looks_back(bare, attribution) else attribution.start


def _placed(name: Span, offset: int, text: str) -> Span:
    """In the whole text, and without the original spelling that follows a foreign name."""
    written = _SPELT_OUT.sub("", text[offset + name.start : offset + name.end])
    return Span(offset + name.start, offset + name.start + len(written), name.kind)


def _statements(
    text: str, bare: str, attributions: Sequence[tuple[Attribution, Sequence[Span]]]
) -> Iterator[Statement]:
    speakers = Speakers(bare)
    heard: set[tuple[str, int]] = set()
    for attribution, names in attributions:
        if not (speaker := speakers.of(attribution, names)):
            continue
        name = text[speaker.start : speaker.end].strip().lstrip(_BULLETS)
        after = text[speaker.end : speaker.end + 1]
        for start, end in attribution.said:
            if (name, end) in heard:
                continue
            heard.add((name, end))
            if quotation := _ONE_QUOTATION.fullmatch(text, start, end):
                start, end = quotation.span(1)
            yield Statement(name, speaker.kind, text[start:end].rstrip(), start, after)
