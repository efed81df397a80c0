"""JSON schemas, in the narrow dialect that model servers can enforce.

The reply is validated against its own shape afterwards, so a constraint may safely be left out.
"""

from collections.abc import Mapping
from typing import Any, Final

Schema = Mapping[str, Any]

_KEPT: Final = frozenset(
    {"type", "description", "enum", "const", "minimum", "maximum", "minItems", "maxItems"}
)
_TYPED: Final = frozenset({"type", "enum", "const", "anyOf", "$ref"})


class _Open(Exception):
    """The schema allows values that the strict dialect cannot describe."""


def for_server(schema: Schema) -> tuple[Schema, bool]:
    """The schema to send, and whether it is strict."""
    try:
        return (_strict(schema), True) if schema.get("type") == "object" else (schema, False)
    except _Open:
        return schema, False


def _strict(schema: Schema | bool) -> dict[str, Any]:
    if isinstance(schema, bool) or "prefixItems" in schema or "allOf" in schema:
        raise _Open
    if "$ref" in schema:
        return {"$ref": schema["$ref"]}
    strict = {key: value for key, value in schema.items() if key in _KEPT}
    if options := schema.get("anyOf") or schema.get("oneOf"):
        strict["anyOf"] = [_strict(option) for option in options]
    if "items" in schema:
        strict["items"] = _strict(schema["items"])
    if "$defs" in schema:
        strict["$defs"] = {name: _strict(part) for name, part in schema["$defs"].items()}
    if schema.get("type") == "object":
        if schema.get("additionalProperties", "properties" not in schema):
            raise _Open
        required = schema.get("required", ())
        strict["properties"] = {
            name: _strict(part) if name in required else _optional(_strict(part))
            for name, part in schema.get("properties", {}).items()
        }
        strict |= {"required": list(strict["properties"]), "additionalProperties": False}
    if not _TYPED & strict.keys():
        raise _Open
    return strict


def _optional(schema: dict[str, Any]) -> dict[str, Any]:
    """Every field must be given, so one that was optional needs a way to say nothing."""
    null = {"type": "null"}
    if schema.get("type") == "array" or null in schema.get("anyOf", ()):
        return schema
    if "anyOf" in schema:
        return {**schema, "anyOf": [*schema["anyOf"], null]}
    return {"anyOf": [schema, null]}
