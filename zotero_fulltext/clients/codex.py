"""Codex's config.toml, which is compared and never edited."""

import os
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from zotero_fulltext.clients.registration import Server, toml_string
from zotero_fulltext.optional_tools import USUAL_TOOL_SECONDS


@dataclass(frozen=True)
class Drift:
    server: str
    state: Literal["current", "missing", "differs", "unreadable"]
    differences: list[str]
    notes: list[str]


def config_path(explicit: Path | None) -> Path:
    return explicit or Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")


def table_name(server: Server) -> str:
    return server.name.replace("-", "_")


def block(server: Server) -> str:
    """It names no tools, so that it stays right when an upgrade adds some."""
    variables = ", ".join(f"{name} = {toml_string(value)}" for name, value in server.env.items())
    return "\n".join(
        [
            f"[mcp_servers.{table_name(server)}]",
            f"command = {toml_string(server.command)}",
            f"args = [{', '.join(map(toml_string, server.args))}]",
            *([f"env = {{ {variables} }}"] if variables else []),
            "enabled = true",
            "startup_timeout_sec = 30",
            f"tool_timeout_sec = {server.tool_seconds}",
        ]
    )


def drift(server: Server, path: Path) -> Drift:
    try:
        tables = dict(tomllib.loads(path.read_text(encoding="utf-8-sig")).get("mcp_servers", {}))
        entries = {
            name: dict(tables[name]) for name in dict.fromkeys([table_name(server), server.name]) if name in tables
        }
        if not entries:
            return Drift(server.name, "missing", [], [])
        entry = next(iter(entries.values()))
        differences = list(_differences(server, entry))
    except FileNotFoundError:
        return Drift(server.name, "missing", [], [])
    except (OSError, ValueError, TypeError, AttributeError) as error:
        return Drift(server.name, "unreadable", [str(error)], [])
    if len(entries) > 1:
        differences.append(f"a second entry stands under [mcp_servers.{server.name}]; remove it")
    notes = [f"omit_tools_from is {entry['omit_tools_from']}"] if "omit_tools_from" in entry else []
    return Drift(server.name, "differs" if differences else "current", differences, notes)


def _differences(server: Server, entry: dict[str, Any]) -> Iterator[str]:
    if os.path.normcase(entry.get("command", "")) != os.path.normcase(server.command):
        yield f"command (the executable) is {entry.get('command')}, not {server.command}"
    if entry.get("args", []) != server.args:
        yield f"args are {entry.get('args', [])}, not {server.args}"
    yield from (
        f"env lacks {name} = {value}" for name, value in server.env.items() if entry.get("env", {}).get(name) != value
    )
    if entry.get("enabled", True) is not True:
        yield "enabled is not true"
    if "enabled_tools" in entry:
        yield "enabled_tools hides every tool that it does not name; remove it"
    if entry.get("disabled_tools"):
        yield f"disabled_tools hides {', '.join(entry['disabled_tools'])}"
    if server.tool_seconds > USUAL_TOOL_SECONDS and entry.get("tool_timeout_sec", 0) < server.tool_seconds:
        yield f"tool_timeout_sec is below {server.tool_seconds}"
