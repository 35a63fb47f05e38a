"""Lists what programs and people can rely on: commands, routes and settings.

`released_interface.txt` is this listing for the released commit. To make it again:

    git archive 7c734bc | tar -x -C FOLDER
    PYTHONPATH=FOLDER python -P tests/interface.py > tests/released_interface.txt

So this file imports the project only by names that the release has.
"""

from typing import Literal, get_args, get_origin

from fastapi.openapi.utils import get_openapi
from fastapi.routing import APIRoute, RouteContext, iter_route_contexts
from pydantic import BaseModel
from typer.main import get_command

from search.service import Service
from tingchao.cli import app as command_line
from tingchao.settings import Settings
from workbench.app import create_app

REQUIRED = " (required)"


def commands(command, name="tingchao"):
    yield name
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        if each in arguments:
            spellings = [f"argument{arguments.index(each) + 1}"]
        else:
            spellings = [*each.opts, *each.secondary_opts]
        for spelling in spellings:
            yield f"{name} {spelling}{REQUIRED * each.required}"
            for choice in _choices(each.type_descriptor.annotation):
                yield f"{name} {spelling} ={choice}"
    for word, below in getattr(command, "commands", {}).items():
        yield from commands(below, f"{name} {word}")


def _choices(annotation):
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    return [choice for inner in get_args(annotation) for choice in _choices(inner)]


class _Documented(RouteContext):
    include_in_schema = True


def openapi_with_pages(app):
    documented = [
        _Documented(**vars(each))
        for each in iter_route_contexts(app.routes)
        if isinstance(each.original_route, APIRoute)
    ]
    return get_openapi(title="Tingchao", version="0", routes=documented)


def routes(app):
    document = openapi_with_pages(app)
    models = document.get("components", {}).get("schemas", {})
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"{method.upper()} {path}"
            yield route
            for each in operation.get("parameters", ()):
                name = f"{route} {each['in']}:{each['name']}"
                yield name + REQUIRED * each["required"]
                yield from _fields(name, each["schema"], models, sent=True)
            if body := operation.get("requestBody"):
                yield f"{route} body" + REQUIRED * body.get("required", False)
                for content in body["content"].values():
                    yield from _fields(f"{route} body", content["schema"], models, sent=True)
            for status, answer in operation["responses"].items():
                if status.startswith("2"):
                    yield f"{route} {status}"
                    for content in answer.get("content", {}).values():
                        yield from _fields(f"{route} {status}", content.get("schema", {}), models)
    yield from _fields("error", models.get("Problem", {}), models)


def _fields(name, schema, models, sent=False):
    if reference := schema.get("$ref"):
        others = dict(models)  # Without this one, since a model may contain itself.
        yield from _fields(name, others.pop(reference.rpartition("/")[2], {}), others, sent)
    contents = (schema.get("items"), schema.get("additionalProperties"))
    for inner in (*schema.get("anyOf", ()), *contents):
        if isinstance(inner, dict):
            yield from _fields(name, inner, models, sent)
    if sent:
        yield from (f"{name} ={value}" for value in schema.get("enum", ()))
    for field, inner in schema.get("properties", {}).items():
        yield f"{name} {field}" + REQUIRED * (sent and field in schema.get("required", ()))
        yield from _fields(f"{name} {field}", inner, models, sent)


def settings(model, prefix="TINGCHAO_"):
    for name, field in model.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from settings(type(field.default), f"{prefix}{name.upper()}__")
        else:
            yield f"setting {prefix}{name.upper()}{REQUIRED * field.is_required()}"


def outer_interface():
    """One line for each command, option, route, parameter, field and setting."""
    return [
        *commands(get_command(command_line)),
        *routes(create_app(Service(store=None))),
        *settings(Settings),
    ]


if __name__ == "__main__":
    print(*dict.fromkeys(outer_interface()), sep="\n")
