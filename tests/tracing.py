"""Invented text for tracing, in which no two sentences are alike by chance."""

import random

from corpus.text.folding import fold

_CHARACTERS = [each for each in map(chr, range(0x5000, 0x6000)) if fold(each) == each]


def sentences(seed, count):
    chance = random.Random(seed)

    def clause():
        return "".join(chance.choices(_CHARACTERS, k=chance.randint(5, 20)))

    return "".join(f"{clause()}，{clause()}。" for _ in range(count))


def reworded(text, every):
    """In turn, a character is replaced, dropped, or followed by two more."""
    pieces = [text[at : at + every] for at in range(0, len(text), every)]
    edits = (lambda p: p[:-1] + "的", lambda p: p[:-1], lambda p: p + "已经")
    return "".join(edits[n % 3](piece) for n, piece in enumerate(pieces))
