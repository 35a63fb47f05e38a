"""Columns judged by their values, since no list of names is complete and names can mislead."""

from indexer.files.judging import comments, doubts, guesses, texts, times
from indexer.files.judging.sample import Finding, Sample, revised

__all__ = ["Finding", "Sample", "judged", "revised"]

# A field that loses its column to a doubt can get another by a guess. Texts come after what can be
# told more surely, and before names, which any short text could be.
_RULES = (
    doubts.device_as_source,
    doubts.links_to_elsewhere,
    times.unusable_times,
    times.time_by_values,
    times.disagreeing_times,
    times.fuller_times,
    guesses.link,
    texts.title_by_name,
    texts.body,
    comments.beside_their_post,
    guesses.author,
    guesses.source,
    texts.title_by_values,
    doubts.anothers_id,
)


def judged(sample: Sample) -> Sample:
    """The sample with every finding applied. None overrules what the user chose."""
    for rule in _RULES:
        for finding in rule(sample):
            sample = sample.after(finding)
    return sample
