"""File names that say what was searched for, and when."""

import re
from datetime import datetime

from search.query.criteria import LABELS, Search

# File systems take 255 bytes, and a character may need four.
_MAX_SUBJECT_CHARS = 50


def subject_of(search: Search) -> str:
    """The query or, for want of one, the names that it is filtered by."""
    return search.q.strip() or " ".join(name for label in LABELS for name in getattr(search, label))


def file_name(subject: str, now: datetime, extension: str, kind: str = "") -> str:
    """Signs go, since file systems refuse many. A minus stays, so -招聘 does not read as 招聘."""
    words = "_".join(re.findall(r"[\w-]+", subject))[:_MAX_SUBJECT_CHARS].strip("_")
    # A command would take a leading minus for an option.
    words = f"tingchao_{words}".strip("_") if words[:1] in ("", "-") else words
    return "_".join(filter(None, (words, kind, f"{now:%Y-%m-%d_%H%M%S}"))) + f".{extension}"
