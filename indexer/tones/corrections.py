"""A person's corrections of tone. Of those that reach an article, the last wins."""

from collections.abc import Sequence

from corpus.tone import Tone
from indexer.stories.reach import Reaching


class Correction(Reaching):
    KIND = "corrections"
    NAMED = "in_correction"

    tone: Tone


IS_NAMED = Correction.is_named()
IS_CORRECTED = {"term": {"tone_by": "person"}}


def tone_after(corrections: Sequence[Correction]) -> Tone | None:
    return corrections[-1].tone if corrections else None
