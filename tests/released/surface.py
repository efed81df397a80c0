"""The surface of a release: all that a program may have been written against.

A surface is a set of facts, each of one owner: a module, a function, a command, a route or a
schema. A later release keeps every fact. It may add others, except that a fact which starts with
"needs" is a demand on callers, and so may be dropped, but not added to an owner that exists.

`python -m tests.released.surface FILE` records the surface of the code as it stands.
"""

import ast
import enum
import inspect
import json
import sys
from collections import defaultdict
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Literal, get_args, get_origin

import typer
from pydantic import BaseModel, TypeAdapter

import fablewire
from fablewire.cli.main import app
from fablewire.gateway.app import create_app
from fablewire.shared.messages import Message, Query
from fablewire.shared.settings import Settings

NEEDS = "needs "
_LIMITS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "maxLength", "minLength")
_LIMITS += ("maxItems", "minItems", "pattern")


def public_names():
    """What each module defines or lists in `__all__`, by module."""
    root, names = Path(next(iter(fablewire.__path__))), {}
    for file in sorted(file for package in root.iterdir() for file in package.rglob("*.py")):
        parts = [
            part for part in file.relative_to(root).with_suffix("").parts if part != "__init__"
        ]
        if "migrations" in parts or any(part.startswith("_") for part in parts):
            continue
        module = ".".join(["fablewire", *parts])
        defined = [*_defined(file), *getattr(import_module(module), "__all__", ())]
        names[module] = [name for name in defined if not name.startswith("_") and name != "log"]
    return names


def surface(names):
    """The facts that hold now, given the modules and names to look at."""
    facts = defaultdict(set)
    for owner, fact in (*_python(names), *_commands(), *_settings(), *_routes()):
        facts[owner].add(fact)
    return {owner: sorted(own) for owner, own in sorted(facts.items())}


def names_in(recorded):
    modules = (owner for owner in recorded if owner.startswith("module "))
    return {
        owner.removeprefix("module "): [f[4:] for f in recorded[owner] if f.startswith("has ")]
        for owner in modules
    }


def breaks(released, now):
    """A line for each way in which a program written against the release could fail."""
    found = []
    for owner, facts in released.items():
        before, after = set(facts), set(now.get(owner, ()))
        found += (f"{owner}: lost: {fact}" for fact in before - after if not fact.startswith(NEEDS))
        found += (f"{owner}: new: {fact}" for fact in after - before if fact.startswith(NEEDS))
    return sorted(found)


def _defined(file):
    for node in ast.parse(file.read_bytes()).body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for target in getattr(node, "targets", None) or [node.target]:
                yield from (part.id for part in ast.walk(target) if isinstance(part, ast.Name))


def _python(names):
    for path, wanted in names.items():
        try:
            module = import_module(path)
        except ImportError:
            continue
        yield f"module {path}", "imports"
        for name in wanted:
            if hasattr(module, name):
                yield f"module {path}", f"has {name}"
                yield from _value(f"{path}.{name}", getattr(module, name))


def _value(owner, value):
    if get_origin(value) is Literal:
        yield from ((owner, f"may be {each!r}") for each in get_args(value))
    elif inspect.isclass(value) and value.__module__.startswith("fablewire"):
        yield from _class(owner, value)
    elif inspect.isfunction(inspect.unwrap(value)):
        yield from _arguments(owner, value)


def _class(owner, kind):
    if issubclass(kind, BaseModel):
        for name, field in kind.model_fields.items():
            yield owner, f"has {name}"
            if field.is_required():
                yield owner, NEEDS + name
    elif issubclass(kind, tuple) or (
        inspect.isfunction(kind.__init__) and not issubclass(kind, enum.Enum)
    ):
        yield from _arguments(owner, kind)
    yield from ((owner, NEEDS + name) for name in getattr(kind, "__abstractmethods__", ()))
    for base in (base for base in kind.__mro__ if base.__module__.startswith("fablewire")):
        for name in (name for name in vars(base) if not name.startswith(("_", "model_config"))):
            yield owner, f"has {name}"
            if callable(member := getattr(kind, name, None)) and inspect.isroutine(member):
                yield from _arguments(f"{owner}.{name}", member)
    if issubclass(kind, Message) and hasattr(kind, "lane"):
        yield from _message(kind)


def _arguments(owner, function):
    yield owner, "is async" if inspect.iscoroutinefunction(function) else "is called"
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield owner, f"takes {each.kind.description} arguments"
            continue
        if each.kind != each.POSITIONAL_ONLY:
            yield owner, f"takes {each.name}"
        if each.kind != each.KEYWORD_ONLY:
            yield owner, f"takes {each.name} at {place}"
        if each.default is each.empty:
            yield owner, NEEDS + each.name


def _message(kind):
    owner = f"message {kind.__name__}"
    yield owner, f"goes to {kind.to}.{kind.lane} in version {kind.schema_version}"
    generics = (getattr(base, "__pydantic_generic_metadata__", {}) for base in kind.__mro__)
    replies = [generic["args"][0] for generic in generics if generic.get("origin") is Query]
    for part, shape in zip(("body", "reply"), (kind, *replies), strict=False):
        schema = TypeAdapter(shape).json_schema()
        yield from _schema(owner, part, schema)
        for name, definition in schema.get("$defs", {}).items():
            yield from _schema(f"message part {name}", "it", definition)


def _schema(owner, path, schema):
    """A schema that is referred to is its own owner, so that it may gain fields of its own."""
    if "$ref" in schema:
        yield owner, f"{path} may be {schema['$ref'].rpartition('/')[2]}"
    for value in schema.get("enum") or ([schema["const"]] if "const" in schema else ()):
        yield owner, f"{path} may be {value!r}"
    if "type" in schema:
        yield owner, f"{path} may be {schema['type']}"
    for each in (*schema.get("anyOf", ()), *schema.get("oneOf", ())):
        yield from _schema(owner, path, each)
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            yield from _schema(owner, f"{path}[]", schema[key])
    for name, each in schema.get("properties", {}).items():
        yield owner, f"{path} has {name}"
        yield from _schema(f"{owner}.{name}", path, each)
    yield from ((owner, f"{NEEDS}{path}.{name}") for name in schema.get("required", ()))
    yield from ((owner, f"{NEEDS}{path} {key} {schema[key]}") for key in _LIMITS if key in schema)


def _commands(command=None, owner="command fablewire"):
    command = command or typer.main.get_command(app)
    yield owner, "runs"
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        flags = [*each.opts, *each.secondary_opts]
        flags = [f"argument {arguments.index(each)}"] if each in arguments else flags
        yield from ((owner, f"takes {flag}") for flag in flags)
        kind = each.type_descriptor.annotation
        choices = kind if isinstance(kind, enum.EnumType) else ()
        yield from ((owner, f"{flags[0]} may be {choice}") for choice in choices)
        if each.required:
            yield owner, NEEDS + flags[0]
    for name, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{owner} {name}")


def _settings():
    for name, field in Settings.model_fields.items():
        aliases = getattr(field.validation_alias, "choices", None)
        for variable in aliases or [f"{Settings.model_config['env_prefix']}{name}".upper()]:
            yield "settings", f"reads {variable}"
    yield from _schema("settings", "it", Settings.model_json_schema(by_alias=False))


def _routes():
    document = create_app(SimpleNamespace(settings=Settings(_env_file=None)), {}).openapi()
    for name, schema in document["components"]["schemas"].items():
        yield from _schema(f"schema {name}", "it", schema)
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            owner = f"route {method.upper()} {path}"
            for each in operation.get("parameters", ()):
                yield owner, f"takes {each['name']} in its {each['in']}"
                yield from _schema(f"{owner} {each['name']}", "it", each["schema"])
                if each.get("required"):
                    yield owner, NEEDS + each["name"]
            bodies = {"body": operation.get("requestBody", {}), **operation["responses"]}
            if bodies["body"].get("required"):
                yield owner, NEEDS + "a body"
            for part, body in bodies.items():
                yield from [] if part == "body" else [(owner, f"answers {part}")]
                for media, content in body.get("content", {}).items():
                    yield from _schema(owner, f"{part} {media}", content.get("schema", {}))


if __name__ == "__main__":
    facts = surface(public_names())
    lines = (f"{json.dumps(owner)}: {json.dumps(own)}" for owner, own in facts.items())
    Path(sys.argv[1]).write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
