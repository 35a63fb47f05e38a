"""The fields of a posted form, as a route declares them."""

from typing import Annotated

from fastapi import Form

Typed = Annotated[str, Form()]
Ticked = Annotated[bool, Form()]
