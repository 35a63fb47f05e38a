"""Which errors a user can act on, and how the command words them."""

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from corpus.errors import InputError
from engine.errors import EngineError
from phrases.fields import raised_in

_NO_SURROGATES = "surrogates not allowed"


def explain(error: Exception) -> str | None:
    """A message for the user, or None for a bug, whose traceback is worth seeing."""
    if _is_about_broken_text(error):
        return (
            "An argument or a setting is not valid Unicode. Check that the terminal or the script "
            "uses the locale's encoding, which is usually UTF-8."
        )
    if isinstance(error, ValidationError):
        return "; ".join(_worded(fault, error.title) for fault in error.errors())
    if isinstance(error, EngineError | InputError | OSError):
        return str(error)
    return None


def _worded(fault: ErrorDetails, model: str) -> str:
    place = [*map(str, fault["loc"])] or [model]
    name = f"TINGCHAO_{'__'.join(place).upper()}" if model == "Settings" else place[0]
    return f"{name}: {raised_in(fault)}"


def _is_about_broken_text(error: Exception) -> bool:
    """Python hands on undecodable bytes as lone surrogates, which fail wherever text is encoded."""
    if isinstance(error, ValidationError):
        return any(
            problem["type"] == "string_unicode" or _NO_SURROGATES in problem["msg"]
            for problem in error.errors()
        )
    # The JSON encoder raises a plain TypeError.
    return isinstance(error, UnicodeEncodeError | TypeError) and _NO_SURROGATES in str(error)
