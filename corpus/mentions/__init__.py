"""What an article says of a subject. `docs/benchmarks.md` describes and scores the model.

Only the values are imported here. `finding` looks for names, and `model` judges mentions.
"""

from corpus.mentions.values import RISKS, ROLES, Evidence, Mention, Names, Part, Risk, Role

__all__ = ["RISKS", "ROLES", "Evidence", "Mention", "Names", "Part", "Risk", "Role"]
