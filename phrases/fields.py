"""Phrases in Pydantic models.

An answer gives the English text. A record keeps every wording, as JSON in the same string, so it
reads the same after its entry has left the catalogue.
"""

import json
from contextlib import suppress
from typing import Annotated

from pydantic import PlainSerializer, SerializationInfo, ValidatorFunctionWrapHandler, WrapValidator
from pydantic_core import ErrorDetails

from phrases import LANGUAGES, Phrase, worded

FOR_A_RECORD = {"keeps_wordings": True}
"""The context with which a model is dumped to be stored."""


def _read(value: object, as_text: ValidatorFunctionWrapHandler) -> str:
    if isinstance(value, Phrase):
        return value
    text: str = as_text(value)
    if text.startswith('{"terminal": '):
        with suppress(ValueError, KeyError):
            wordings = json.loads(text)
            return Phrase.of(lambda language: str(wordings[language or "terminal"]))
    return text  # Release 0.2.0 stored only the English.


def _written(text: str, info: SerializationInfo) -> str:
    if info.context != FOR_A_RECORD:
        return text
    wordings = {"terminal": text} | {each: worded(text, each) for each in LANGUAGES}
    return json.dumps(wordings, ensure_ascii=False)


Said = Annotated[str, WrapValidator(_read), PlainSerializer(_written)]
"""A field that may hold a phrase. A field of type `str` would keep only its English."""


def raised_in(fault: ErrorDetails) -> str:
    """What a validator raised, or else Pydantic's own message."""
    return (
        str(fault.get("ctx", {}).get("error")) if fault["type"] == "value_error" else fault["msg"]
    )
