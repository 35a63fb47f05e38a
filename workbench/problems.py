"""How each kind of error is answered over HTTP."""

from collections.abc import Sequence

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import ErrorDetails
from starlette.exceptions import HTTPException

from accounts.passwords import TooManyAttempts
from corpus.errors import Forbidden, InputError, NotFound, OverLimit
from engine.editing import Stale
from engine.errors import (
    DiskFull,
    EngineError,
    EngineUnavailable,
    IncompatibleData,
    RequestTooLarge,
    SnapshotLost,
)
from engine.upgrade import UpgradePending
from phrases import edited, say
from phrases.fields import Said

STATUS_OF: dict[type[Exception], int] = {
    InputError: 400,
    Forbidden: 403,
    NotFound: 404,
    Stale: 409,
    SnapshotLost: 410,
    OverLimit: 413,
    RequestTooLarge: 413,
    RequestValidationError: 422,
    TooManyAttempts: 429,
    EngineError: 502,
    EngineUnavailable: 503,
    IncompatibleData: 503,
    DiskFull: 507,
}
_MAX_LISTED_FAULTS = 10
# Starlette raises these itself.
_OF_THE_ROUTER = {
    "Not Found": "request_error.status_404",
    "Method Not Allowed": "request_error.status_405",
}


class Problem(BaseModel):
    status: int
    detail: Said = Field(description="What is wrong, and what to do about it.")
    position: int | None = Field(
        default=None, description="For a syntax error: characters of the query before it."
    )
    code: str | None = Field(default=None, description="Names the fault, whatever its wording.")
    values: dict[str, str | int] | None = Field(default=None, description="What `detail` quotes.")
    upgrading: bool | None = Field(default=None, description="The feature waits for an upgrade.")

    _faults: Sequence[ErrorDetails] = ()

    @property
    def faults(self) -> Sequence[ErrorDetails]:
        """What `detail` lists, for a page to word in its own way."""
        return self._faults


def problem_of(error: Exception) -> Problem:
    if isinstance(error, HTTPException):
        code = _OF_THE_ROUTER.get(error.detail)
        return Problem(status=error.status_code, detail=say(code) if code else error.detail)
    status = next((STATUS_OF[kind] for kind in type(error).__mro__ if kind in STATUS_OF), 422)
    faults: Sequence[ErrorDetails] = ()
    if isinstance(error, RequestValidationError | ValidationError):
        faults = error.errors()[:_MAX_LISTED_FAULTS]
    listed = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in faults)
    detail = "; ".join(listed) or str(error)
    # The message may quote input that is not valid Unicode.
    detail = edited(detail, lambda text: text.encode(errors="replace").decode())
    problem = Problem(
        status=status,
        detail=detail,
        position=getattr(error, "position", None),
        code=getattr(error, "code", None),
        values=getattr(error, "values", None),
        upgrading=isinstance(error, UpgradePending) or None,
    )
    problem._faults = faults
    return problem
