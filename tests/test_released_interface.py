"""Nothing that the release offered is gone. `interface.py` says how the listing is made."""

import inspect
from importlib import import_module
from inspect import Parameter
from pathlib import Path
from typing import Literal

import pytest
from fastapi import FastAPI
from pydantic import create_model
from typer import Option, Typer
from typer.main import get_command

from tests import interface
from tests.interface import REQUIRED

RELEASED = Path(__file__).with_name("released_interface.txt").read_text("utf-8").splitlines()
PYTHON = [line for line in RELEASED if line.startswith("python ")]
POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def python_break(line):
    """What has become of one line of the listing, or None if it still holds."""
    head, bracket, rest = line.partition("(")
    _, module, *name = head.split()
    try:
        module = import_module(module)
        value = interface.look_up(module, *name) if name else module
    except (ImportError, AttributeError) as error:
        return f"{line}: {error}"
    if bracket and not takes_every_call(bracket + rest, today := interface.parameters(value)):
        return f"{line}: now takes {today or 'nothing'}"
    return None


def takes_every_call(released, today):
    if not today:
        return False
    old, new = parsed(released), parsed(today)
    for place, was in enumerate(old.values()):
        if was.kind in VARIADIC:
            kept = any(now.kind is was.kind for now in new.values())
        else:
            now = new.get(was.name)
            kept = (
                now is not None
                and now.kind in (was.kind, Parameter.POSITIONAL_OR_KEYWORD)
                and (was.kind not in POSITIONAL or list(new).index(was.name) == place)
            )
        if not kept:
            return False
    return required(new) <= required(old)


def parsed(parameters):
    return inspect.signature(eval(f"lambda {parameters[1:-1]}: None")).parameters


def required(parameters):
    named = (each for each in parameters.values() if each.kind not in VARIADIC)
    return {each.name for each in named if each.default is each.empty}


def outer_breaks(released, today):
    old, new = ({line.removesuffix(REQUIRED) for line in lines} for lines in (released, today))
    demanded = {line.removesuffix(REQUIRED) for line in {*today} - {*released} if REQUIRED in line}
    # Something new may demand what it likes, since nobody calls it yet.
    demanded = {line for line in demanded if line.rpartition(" ")[0] in {*old, "setting"}}
    return sorted([f"gone: {line}" for line in old - new] + [f"required: {x}" for x in demanded])


def test_every_released_python_name_takes_the_calls_that_it_took():
    assert len(PYTHON) > 1000
    assert list(filter(None, map(python_break, PYTHON))) == []


def test_every_released_command_option_route_field_and_setting_is_there():
    released = [line for line in RELEASED if not line.startswith("python ")]
    assert {"tingchao", "GET", "error", "setting"} <= {line.split()[0] for line in released}
    assert outer_breaks(released, interface.outer_interface()) == []


@pytest.mark.parametrize(
    "line",
    [
        "python engine.gone",
        "python engine.gateway GONE",
        "python engine.gateway Engine.gone(self)",
        "python engine.connection Endpoint.gone",
        "python engine.gateway MAX_BULK_BYTES()",
        "python engine.gateway delete_action(index, document_id, gone=...)",
        "python engine.gateway delete_action(index, renamed)",
        "python engine.gateway delete_action(document_id, index)",
        "python engine.gateway delete_action(index, document_id=...)",
        "python engine.gateway delete_action(index)",
        "python engine.gateway delete_action(index, document_id, **more)",
        "python engine.connection Connection.request(self, method, path, body=..., params=...)",
    ],
)
def test_a_python_break_is_noticed(line):
    assert python_break(line)


def test_an_added_optional_parameter_is_no_break():
    assert takes_every_call("(a, *, b=...)", "(a, c=..., b=..., *, d=...)")


def test_a_break_in_a_route_is_noticed():
    before, after = FastAPI(), FastAPI()
    Hit = create_model("Hit", id=str, title=str)
    Bare = create_model("Hit", id=str, added=str)

    @before.get("/hits")
    def hits(q: str = "", size: int = 1, sort: Literal["new", "old"] = "new") -> list[Hit]: ...

    @before.get("/page", include_in_schema=False)
    def page(): ...

    @after.get("/hits")
    def fewer_hits(q: str, sort: Literal["new", "top"] = "new") -> list[Bare]: ...

    @after.get("/added")
    def added(q: str): ...

    assert outer_breaks([*interface.routes(before)], [*interface.routes(after)]) == [
        "gone: GET /hits 200 title",
        "gone: GET /hits query:size",
        "gone: GET /hits query:sort =old",
        "gone: GET /page",
        "gone: GET /page 200",
        "required: GET /hits query:q",
    ]


def test_a_break_in_a_command_or_a_setting_is_noticed():
    def listed(function, **settings):
        app = Typer(add_completion=False)
        app.command()(function)
        model = create_model("Settings", **settings)
        return [*interface.commands(get_command(app)), *interface.settings(model)]

    def before(size: int = Option(1, "--size", "-n")): ...

    def after(file: str, size: int = 1): ...

    assert outer_breaks(listed(before, home=(str, "")), listed(after, key=str)) == [
        "gone: setting TINGCHAO_HOME",
        "gone: tingchao -n",
        "required: setting TINGCHAO_KEY",
        "required: tingchao argument1",
    ]
