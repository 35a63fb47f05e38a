"""Whether an article is bad news, good news or neither. `docs/tone.md` states the rules."""

from corpus.tone.labels import TONES, Tone, ToneBy

__all__ = ["TONES", "Tone", "ToneBy"]
