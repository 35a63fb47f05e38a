"""Nothing that the release offered is gone. `interface.py` says how the listing is made."""

from pathlib import Path
from typing import Literal

from fastapi import FastAPI
from pydantic import create_model
from typer import Option, Typer
from typer.main import get_command

from tests import interface
from tests.interface import REQUIRED

RELEASED = Path(__file__).with_name("released_interface.txt").read_text("utf-8").splitlines()


def outer_breaks(released, today):
    old, new = ({line.removesuffix(REQUIRED) for line in lines} for lines in (released, today))
    demanded = {line.removesuffix(REQUIRED) for line in {*today} - {*released} if REQUIRED in line}
    # Something new may demand what it likes, since nobody calls it yet.
    demanded = {line for line in demanded if line.rpartition(" ")[0] in {*old, "setting"}}
    return sorted([f"gone: {line}" for line in old - new] + [f"required: {x}" for x in demanded])


def test_every_released_command_option_route_field_and_setting_is_there():
    assert {"tingchao", "GET", "error", "setting"} <= {line.split()[0] for line in RELEASED}
    assert outer_breaks(RELEASED, interface.outer_interface()) == []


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
