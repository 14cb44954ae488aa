"""Write the references from the code, and add what is new to the record of the programs' surface.

python3 bootstrap.py python docs/reference.py
"""

import inspect
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import anyio
import typer
from mcp_types import Tool

from citeproof import cli, server
from citeproof.formats.tables import markdown_text
from citeproof.library import Library
from citeproof.server import tools as review_tools
from zotero_fulltext import server as fulltext_server
from zotero_fulltext.cli.app import app as fulltext_cli
from zotero_fulltext.config import Config
from zotero_fulltext.optional_tools import OptIns
from zotero_fulltext.server import tools as fulltext_tools

DOCS = Path(__file__).parent
SURFACE = DOCS.parent / "tests" / "released" / "surface.json"
Schema = dict[str, Any]
_NOTICE = "`docs/reference.py` writes this page from the code. {} explains what they do."
_LIMITS = {
    "minimum": "from {:,}",
    "maximum": "up to {:,}",
    "maxLength": "at most {:,} characters",
    "minItems": "at least {:,}",
    "maxItems": "at most {:,} items",
}
_VALUES = {int: "N", float: "N", Path: "PATH"}
_COMMON = ("--config", "--json")


def tools() -> dict[str, list[Tool]]:
    """By program. The opt-in tools come last, and say so."""
    usual = anyio.run(fulltext_tools.build_server(Path()).list_tools)
    fulltext = list(usual)
    for switch in (name for name, value in vars(OptIns()).items() if value is False):
        opt_ins = OptIns(**dict[str, Any]({switch: True}))
        for tool in anyio.run(fulltext_tools.build_server(Path(), None, opt_ins).list_tools):
            if tool.name not in {known.name for known in usual}:
                fulltext.append(tool.model_copy(update={"description": f"With {opt_ins.flags[0]}. {tool.description}"}))
    return {
        "zotero-fulltext-mcp": fulltext,
        "citeproof-mcp": anyio.run(review_tools.build_server(Library()).list_tools),
    }


def commands() -> dict[str, Any]:
    def walk(name: str, command: Any) -> Iterator[tuple[str, Any]]:
        yield name, command
        for word, below in getattr(command, "commands", {}).items():
            yield from walk(f"{name} {word}", below)

    apps = (cli.app, server.app, fulltext_cli, fulltext_server.app)
    return dict(pair for app in apps for pair in walk(str(app.info.name), typer.main.get_command(app)))


def _fields(schema: Schema, prefix: str = "") -> Iterator[tuple[str, Schema, bool]]:
    """Those inside objects and lists too, each with whether it is required."""
    for name, field in schema.get("properties", {}).items():
        yield prefix + name, field, name in schema.get("required", ())
        yield from _fields(field, f"{prefix}{name}.")
        yield from _fields(field.get("items", {}), f"{prefix}{name}[].")


def _choices(field: Schema) -> list[object]:
    return list(field.get("enum") or ([field["const"]] if "const" in field else []))


def _words(option: Any) -> tuple[object, ...]:
    kind = option.type_descriptor.annotation
    return get_args(kind) if get_origin(kind) is Literal else ()


def _prose(text: str) -> str:
    """What stands in backticks stays code."""
    parts = re.split("(`[^`|]+`)", " ".join(text.split()))
    escaped = (part if part[:1] == "`" else part.replace(part.strip(), markdown_text(part)) for part in parts)
    return "".join(escaped)


def _row(name: str, kind: str, notes: list[str]) -> str:
    return f"| `{name}` | {kind} | {_prose(' '.join(filter(None, notes)))} |"


def _tool(tool: Tool) -> list[str]:
    rows = []
    for name, field, is_required in _fields(tool.input_schema):
        limits = ", ".join(text.format(field[key]) for key, text in _LIMITS.items() if key in field)
        limits = re.sub(r"(?<=\d),(?=\d)", "", limits) if "year" in name else limits
        notes = ["Required." * is_required, field.get("description", ""), limits and f"{limits.capitalize()}."]
        notes += [f"Default: {json.dumps(field['default'])}."] if "default" in field else []
        kind = ", ".join(f"`{choice}`" for choice in _choices(field)) or field.get("type", "any")
        rows += [_row(name, kind, notes)] * (not name.startswith("source_locator."))
    blocks = [f"## `{tool.name}`", _prose(tool.description or "")]
    blocks += ["\n".join(["| Argument | Type | Notes |", "|---|---|---|", *rows])] * bool(rows)
    results = ", ".join(f"`{name}`" for name in (tool.output_schema or {}).get("properties", ()))
    return blocks + [f"Gives {results}."] * bool(results)


def _command(name: str, command: Any) -> list[str]:
    rows = []
    for option in (own for own in command.params if not getattr(own, "hidden", False) and own.opts[0] not in _COMMON):
        is_flag = getattr(option, "is_flag", False)
        default = "" if is_flag or option.default in (None, "") else f"Default: {option.default}."
        value = (
            ", ".join(f"`{choice}`" for choice in _words(option))
            or option.metavar
            or _VALUES.get(option.type_descriptor.annotation, "TEXT")
        )
        title = "`, `".join(option.opts) if option.opts[0].startswith("-") else option.metavar or option.name.upper()
        rows.append(_row(title, "" if is_flag else value, ["Required." * option.required, option.help or "", default]))
    table = "\n".join(["| Flag | Value | Notes |", "|---|---|---|", *rows])
    return [f"## `{name}`", _prose(inspect.cleandoc(command.help or "")), *[table] * bool(rows)]


def pages() -> dict[Path, str]:
    offered = tools()
    shown = [block for name, command in commands().items() if not command.hidden for block in _command(name, command)]
    contents = {
        "fulltext-tools": ["# Full-text tool reference", _NOTICE.format("[Full-text tools](../fulltext-tools.md)")]
        + [block for tool in offered["zotero-fulltext-mcp"] for block in _tool(tool)],
        "review-tools": ["# Review tool reference", _NOTICE.format("[Review tools](../review-tools.md)")]
        + [block for tool in offered["citeproof-mcp"] for block in _tool(tool)],
        "commands": [
            "# Command reference",
            _NOTICE.format("[Commands](../commands.md)"),
            "Each also takes `--config FILE`, and all but the two servers take `--json`.",
            *shown,
        ],
    }
    return {DOCS / "reference" / f"{name}.md": "\n\n".join(blocks) + "\n" for name, blocks in contents.items()}


def surface() -> Iterator[str]:
    """Statements that a program may rely on, each of which stays true when something is added."""
    for tool in (tool for offered in tools().values() for tool in offered):
        own = list(_fields(tool.input_schema))
        yield f"tool {tool.name}"
        for name, field, is_required in own:
            yield f"{tool.name} takes {name} as {field.get('type', 'any')}"
            yield from (f"{tool.name} takes {name} = {choice}" for choice in _choices(field))
            yield from [f"{tool.name} does without {name}"] * (not is_required)
            yield from (f"{tool.name} has {name} {key} {field[key]}" for key in ("default", *_LIMITS) if key in field)
        yield f"{tool.name} requires only {', '.join(name for name, _, needed in own if needed and '.' not in name)}"
        yield from (f"{tool.name} gives {name}" for name, _, _ in _fields(tool.output_schema or {}))
    for name, command in commands().items():
        yield f"{name} requires only {', '.join(option.opts[0] for option in command.params if option.required)}"
        for option in command.params:
            yield from (f"{name} takes {flag}" for flag in option.opts)
            yield from (f"{name} takes {option.opts[0]} {choice}" for choice in _words(option))
    yield from (f"config key {key}" for key in Config.model_fields)


def main() -> None:
    for path, text in pages().items():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode("utf-8"))
    earlier = json.loads(SURFACE.read_bytes()) if SURFACE.exists() else []
    SURFACE.write_bytes(json.dumps(list(dict.fromkeys([*earlier, *surface()])), indent=0).encode("ascii") + b"\n")


if __name__ == "__main__":
    main()
