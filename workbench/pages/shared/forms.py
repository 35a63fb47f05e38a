"""The fields of a posted form, as a route declares them, and a monitor's plan among them."""

from typing import Annotated, Any

from fastapi import Depends, Form, Request
from pydantic import (
    BaseModel,
    BeforeValidator,
    JsonValue,
    TypeAdapter,
    ValidationError,
    create_model,
    model_validator,
)

from corpus.errors import InputError
from engine.connection import Json
from engine.editing import AsRead
from monitoring.plans import Plan
from phrases import say
from search.query.criteria import FILTERS, LABELS
from search.query.word_lists import text_of, words_of

Typed = Annotated[str, Form()]
Ticked = Annotated[bool, Form()]

_FIELDS = TypeAdapter(dict[str, JsonValue])


async def _as_read(request: Request) -> AsRead:
    # Declared as a `Form` field, it would stop a route from taking the rest as one model.
    sent = (await request.form()).get("as_read", "{}")
    try:
        return AsRead(fields=_FIELDS.validate_json(str(sent)))
    except ValidationError:
        raise InputError(say("request_error.damaged_form")) from None


FormAsRead = Annotated[AsRead, Depends(_as_read)]
"""What the form showed when it was opened. The macro `as_read` puts that in it."""


def confirmed(password: str, again: str) -> str:
    """A browser has to fill in both fields. A program sends the first alone."""
    if again and again != password:
        raise InputError(say("account_error.mistyped"))
    return password


LISTS = ("subjects", "regions", "events", "excluded")


def _lines(values: str | list[str]) -> list[str]:
    """A field is repeated, or has one name on each line."""
    text = values if isinstance(values, str) else "\n".join(values)
    return sorted(set(filter(None, map(str.strip, text.splitlines()))))


Lines = Annotated[list[str], BeforeValidator(_lines)]


class WithPickers(BaseModel):
    """A ticked name is exact. What was only typed comes as `typed_source`, and is a list."""

    @model_validator(mode="before")
    @classmethod
    def _with_typed_names(cls, fields: Any) -> Any:
        for label in (*LABELS, "region") if isinstance(fields, dict) else ():
            if isinstance(typed := fields.get(f"typed_{label}"), str):
                fields = fields | {label: [*fields.get(label, ()), *words_of(typed)]}
        return fields


# Any text will do here, so that a refused plan comes back in its form.
_AS_TYPED: dict[str, Any] = {
    name: (str, "") if field.annotation is str else (Lines, []) for name, field in FILTERS.items()
}
_TypedFilters = create_model("TypedFilters", __base__=WithPickers, **_AS_TYPED)


class Draft(_TypedFilters):
    """A monitor's plan as it stands in the form's fields."""

    name: str = ""
    q: str = ""
    subjects: str = ""
    regions: str = ""
    events: str = ""
    excluded: str = ""
    as_keywords: bool = False
    """A new monitor's 主体 words then make no subject."""

    @classmethod
    def of(cls, plan: Json) -> "Draft":
        return cls.model_validate(plan | {name: text_of(plan[name]) for name in LISTS})

    def plan(self) -> Plan:
        stated = self.model_dump(include={"name", "q", *FILTERS})
        return Plan.model_validate(stated | self.lists())

    def lists(self) -> dict[str, list[str]]:
        return {name: words_of(getattr(self, name)) for name in LISTS}
