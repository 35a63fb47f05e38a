"""Lists what programs and people can rely on: Python names, commands, routes and settings.

`released_interface.txt` is this listing for the released commit. To make it again:

    git archive c869cea | tar -x -C FOLDER
    PYTHONPATH=FOLDER python -P tests/interface.py > tests/released_interface.txt

So this file imports the project only by names that the release has.
"""

import ast
import inspect
import sys
from importlib import import_module
from pathlib import Path
from typing import Literal, get_args, get_origin

from fastapi.openapi.utils import get_openapi
from fastapi.routing import APIRoute, RouteContext, iter_route_contexts
from pydantic import BaseModel
from typer.main import get_command

PACKAGES = ("tingchao", "search", "indexer", "recommend", "engine", "corpus", "es_mappings")
REQUIRED = " (required)"


def python_names(module):
    """The public names that a module defines or exports, and the members of its classes."""
    defined = _bound_by(ast.parse(inspect.getsource(module)).body)
    for name in _public({*defined, *getattr(module, "__all__", ())}):
        yield name
        if inspect.isclass(value := getattr(module, name)):
            yield from (f"{name}.{member}" for member in _public(members(value)))


def members(cls):
    """What the project's own source gives a class or its instances, inherited or not."""
    found = set()
    for base in filter(_is_ours, cls.__mro__):
        (definition,) = ast.parse(inspect.getsource(base)).body
        found |= _bound_by(definition.body)
        found |= {
            node.attr
            for node in ast.walk(definition)
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
            if ast.unparse(node.value) == "self"
        }
    return found


def look_up(module, name):
    """Raises AttributeError. A field that only instances have gives None."""
    owner, _, member = name.partition(".")
    value = getattr(module, owner)
    if not member:
        return value
    return getattr(value, member, None) if member in members(value) else getattr(value, member)


def parameters(value):
    """For example "(a, b=..., *, c)", or "" for what is not one of our functions or classes."""
    if not (callable(value) and _is_ours(value)) or get_origin(value):
        return ""
    try:
        signature = inspect.signature(value)
    except ValueError:  # An exception that keeps the built-in constructor.
        return "(*args)"
    if inspect.isclass(value) and type(value).__module__ == "enum":
        return ""  # Python's own, which differs between versions.
    bare = [
        inspect.Parameter(each.name, each.kind, default=... if _optional(each) else each.empty)
        for each in signature.parameters.values()
        if not (each.name.startswith("_") and each.kind is each.KEYWORD_ONLY)
    ]
    return str(inspect.Signature(bare)).replace("=Ellipsis", "=...")


def _optional(parameter):
    return parameter.default is not parameter.empty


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
    service = import_module("search.service").Service(store=None)
    return [
        *commands(get_command(import_module("tingchao.cli").app)),
        *routes(import_module("search.app").create_app(service)),
        *settings(import_module("tingchao.settings").Settings),
    ]


def python_interface(module):
    yield f"python {module.__name__}"
    for name in python_names(module):
        yield f"python {module.__name__} {name}{parameters(look_up(module, name))}"


def _bound_by(statements):
    names = set()
    for statement in statements:
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(statement.name)
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            targets = getattr(statement, "targets", None) or [statement.target]
            nodes = (node for target in targets for node in ast.walk(target))
            names |= {node.id for node in nodes if isinstance(node, ast.Name)}
    return names


def _public(names):
    return sorted(name for name in names if not name.startswith("_"))


def _is_ours(value):
    return str(getattr(value, "__module__", "")).partition(".")[0] in PACKAGES


if __name__ == "__main__":
    root = Path(import_module("tingchao").__file__).parent.parent
    lines = []
    for file in sorted(file for package in PACKAGES for file in (root / package).rglob("*.py")):
        if file.stem != "__main__":
            dotted = ".".join(file.relative_to(root).with_suffix("").parts)
            lines += python_interface(import_module(dotted.removesuffix(".__init__")))
    sys.stdout.writelines(f"{line}\n" for line in dict.fromkeys(lines + outer_interface()))
