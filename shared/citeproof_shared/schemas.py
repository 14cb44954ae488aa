"""Simplify the JSON schemas of tools, so that every model provider accepts them and the tool list stays small."""

from typing import Any

Schema = dict[str, Any]

_LEFT_OUT_OF_OUTPUTS = ("required", "description", "additionalProperties", "default", "const", "enum")


def input_schema(schema: Schema) -> Schema:
    """Return the schema without `$ref` and without nullable unions, because some model providers reject both."""
    return _flatten(schema, schema.get("$defs", {}), keep_null=False) | {"additionalProperties": False}


def output_schema(schema: Schema) -> Schema:
    """Return the schema as names and types alone. Every field of a result is always given."""
    return _shorten(_flatten(schema, schema.get("$defs", {}), keep_null=True))


def without_repeats(schema: Schema, said: set[str]) -> Schema:
    """Return an input schema without the descriptions in `said`, to which its other descriptions are added.

    Only the outermost object says that it takes no other keys. The server refuses them in an inner one all the same.
    """

    def inner(child: Schema) -> Schema:
        shorter = without_repeats(child, said)
        if shorter.get("additionalProperties") is False:
            del shorter["additionalProperties"]
        return shorter

    short = dict(schema)
    if short.get("description") in said:
        del short["description"]
    elif "description" in short:
        said.add(short["description"])
    if "properties" in short:
        short["properties"] = {name: inner(value) for name, value in short["properties"].items()}
    if "items" in short:
        short["items"] = inner(short["items"])
    return short


def _flatten(node: Schema, definitions: Schema, *, keep_null: bool) -> Schema:
    def flatten(child: Schema) -> Schema:
        return _flatten(child, definitions, keep_null=keep_null)

    if "$ref" in node:
        name = node["$ref"].rpartition("/")[2]
        node = definitions[name] | node
    flat = {key: value for key, value in node.items() if key not in ("$ref", "$defs", "title")}
    if "properties" in flat:
        flat["properties"] = {name: flatten(value) for name, value in flat["properties"].items()}
    if "items" in flat:
        flat["items"] = flatten(flat["items"])
    if "anyOf" in flat:
        options = [flatten(option) for option in flat.pop("anyOf") if keep_null or option.get("type") != "null"]
        union = options[0] if len(options) == 1 else {"anyOf": options}
        flat = union | flat
    return {key: value for key, value in flat.items() if value not in (None, "", [])}


def _shorten(node: Schema) -> Schema:
    short = {key: value for key, value in node.items() if key not in _LEFT_OUT_OF_OUTPUTS}
    if "properties" in short:
        short["properties"] = {name: _shorten(value) for name, value in short["properties"].items()}
    if "items" in short:
        short["items"] = _shorten(short["items"])
    types = [option.get("type") for option in short.get("anyOf", ())]
    if types[1:] == ["null"]:
        value = _shorten(short.pop("anyOf")[0])
        short |= value
        short["type"] = [value["type"], "null"]
    return short
