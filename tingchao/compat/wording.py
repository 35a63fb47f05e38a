"""The released way to strip a text of what reposters put around it."""

from corpus.decoration import parts_of


def undecorated(folded: str) -> str:
    return parts_of(folded).wording
