"""Columns judged by their values, since no list of names is complete and names can mislead."""

from collections.abc import Callable, Iterator, Sequence

from indexer.files.judging import comments, guesses, texts, times
from indexer.files.judging.sample import Finding, Sample, revised

__all__ = ["RULES", "RULES_OF_THE_RELEASE", "Finding", "Sample", "judged", "revised"]

Rule = Callable[[Sample], Iterator[Finding]]

# A field that loses its column to a doubt can get another by a guess. Texts come after what can be
# told more surely, and before names, which any short text could be.
RULES: Sequence[Rule] = (
    guesses.device_as_source,
    guesses.links_to_elsewhere,
    times.unusable_times,
    times.time_by_values,
    times.disagreeing_times,
    times.fuller_times,
    guesses.profiles,
    guesses.link,
    texts.title_by_name,
    texts.headline_as_body,
    texts.body,
    comments.beside_their_post,
    guesses.author,
    guesses.source,
    comments.replies_as_titles,
    texts.title_by_values,
    guesses.anothers_id,
)
_SINCE_THE_RELEASE = (guesses.profiles, texts.headline_as_body, comments.replies_as_titles)
RULES_OF_THE_RELEASE: Sequence[Rule] = [rule for rule in RULES if rule not in _SINCE_THE_RELEASE]


def judged(sample: Sample, rules: Sequence[Rule]) -> Sample:
    """The sample with every finding applied. None overrules what the user chose."""
    for rule in rules:
        for finding in rule(sample):
            sample = sample.after(finding)
    return sample
