"""What a tool is, and how one call of it is checked, run and answered."""

import inspect
import logging
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Any, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import to_jsonable_python

from accounts.audit import Change
from accounts.callers import Caller
from corpus.errors import Forbidden
from engine.connection import Json
from monitoring.changes import changing
from monitoring.documents.figures import Links
from phrases import say
from search.service import Service
from workbench.permissions import PERMISSIONS, Permission
from workbench.problems import STATUS_OF, problem_of

_MOST_FAULTS = 10
_MAX_NAME_CHARS = 40

_log = logging.getLogger("tingchao.assistant")


class Arguments(BaseModel):
    # Ignored, a misspelt filter would give the whole index, and look like an answer.
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, given: Json) -> Json:
        """Models send null for what they leave out, and one text for a list of one."""
        lists = {
            name
            for name, field in cls.model_fields.items()
            if get_origin(field.annotation) in (list, tuple)
        }
        return {
            name: [value] if name in lists and isinstance(value, str) else value
            for name, value in given.items()
            if value is not None
        }


@dataclass(frozen=True)
class Call:
    service: Service
    caller: Caller
    action: str = ""

    @property
    def links(self) -> Links:
        return Links(self.service.public_url)

    def changing(self, **details: object) -> Change:
        """The entry in the audit log that the tool's route makes, and that an assistant asked."""
        return changing(self.service.store, self.action, self.caller, **details, via="assistant")


@dataclass(frozen=True)
class Tool:
    run: Callable[[Call, Any], Json]
    """Its name, its docstring and the model of `asked` are what an assistant is shown."""
    route: str
    """The API's route for the same work. The tool has its role, and its name in the audit log."""

    @property
    def name(self) -> str:
        return self.run.__name__

    @property
    def description(self) -> str:
        return " ".join(inspect.cleandoc(self.run.__doc__ or "").split())

    @property
    def permission(self) -> Permission:
        return PERMISSIONS[self.route]

    @cached_property
    def arguments(self) -> type[Arguments]:
        model: type[Arguments] = get_type_hints(self.run)["asked"]
        return model

    @cached_property
    def schema(self) -> Json:
        schema = self.arguments.model_json_schema(schema_generator=_Untitled)
        return {key: each for key, each in schema.items() if key not in ("title", "description")}

    def allows(self, caller: Caller) -> bool:
        return caller.is_at_least(self.permission.role or "viewer")

    def answer(self, service: Service, caller: Caller, arguments: Mapping[str, Any]) -> Json:
        if not self.allows(caller):
            role = say(f"account_error.role_{self.permission.role}")
            raise Forbidden(say("account_error.needs_role", role=role))
        call = Call(service, caller, self.permission.action)
        answer: Json = _compact(
            to_jsonable_python(self.run(call, self.arguments.model_validate(arguments)))
        )
        return answer

    def explain(self, error: Exception) -> str:
        """What to do about it. A bug's own words may hold a path or a secret, and are logged."""
        if isinstance(error, ValidationError):
            return " ".join(self._faults(error))
        if isinstance(error, tuple(STATUS_OF)):
            return problem_of(error).detail
        _log.error("The tool %s failed.", self.name, exc_info=error)
        return say("request_error.unexpected")

    def _faults(self, error: ValidationError) -> Iterator[str]:
        known, faults = [*self.arguments.model_fields], error.errors()[:_MOST_FAULTS]
        for fault in faults:
            name = ".".join(map(str, fault["loc"]))[:_MAX_NAME_CHARS]
            if fault["type"] == "extra_forbidden":
                yield f"There is no argument `{name}`."
                yield from (f"Did you mean `{each}`?" for each in get_close_matches(name, known, 1))
            else:
                yield f"`{name}`: {fault['msg'].removesuffix('.')}."
        if any(fault["type"] in ("extra_forbidden", "missing") for fault in faults):
            yield f"`{self.name}` takes {', '.join(known)}."


class _Untitled(GenerateJsonSchema):
    """A field's title repeats its name, and every word costs an assistant some of its memory."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def _compact(value: Any, is_whole: bool = True) -> Any:
    """Without what is unknown or blank. The answer's own lists stay, to say that they are empty."""
    if isinstance(value, list):
        return [_compact(each, False) for each in value]
    if not isinstance(value, dict):
        return value
    empty: tuple[object, ...] = (None, "", {}) if is_whole else (None, "", {}, [])
    fields = ((name, _compact(each, False)) for name, each in value.items())
    return {name: each for name, each in fields if each not in empty}
