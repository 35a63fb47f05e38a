"""People, organisations and places in a text. `docs/benchmarks.md` scores the tagger."""

from corpus.names.chains import KINDS, Kind, Span
from corpus.names.counting import Named, named_in
from corpus.names.forms import Name, completed, full_forms
from corpus.names.tagger import shipped_tagger

__all__ = [
    "KINDS",
    "Kind",
    "Name",
    "Named",
    "Span",
    "completed",
    "full_forms",
    "named_in",
    "shipped_tagger",
]
