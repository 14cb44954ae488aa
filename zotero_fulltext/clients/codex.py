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
    """How Codex's entry for a server differs from the one that it should have."""

    server: str
    state: Literal["current", "missing", "differs", "unreadable"]
    differences: list[str]
    notes: list[str]


def config_path(explicit: Path | None) -> Path:
    """Return the given file, or else the one that Codex reads."""
    if explicit:
        return explicit
    codex_home = os.environ.get("CODEX_HOME") or Path.home() / ".codex"
    return Path(codex_home, "config.toml")


def table_name(server: Server) -> str:
    """Return the name of a server's table under `mcp_servers`."""
    return server.name.replace("-", "_")


def block(server: Server) -> str:
    """Write a server's table. It names no tools, so that it stays right when an upgrade adds some."""
    args = ", ".join(map(toml_string, server.args))
    lines = [
        f"[mcp_servers.{table_name(server)}]",
        f"command = {toml_string(server.command)}",
        f"args = [{args}]",
    ]
    if server.env:
        variables = ", ".join(f"{name} = {toml_string(value)}" for name, value in server.env.items())
        lines.append(f"env = {{ {variables} }}")
    lines += ["enabled = true", "startup_timeout_sec = 30", f"tool_timeout_sec = {server.tool_seconds}"]
    return "\n".join(lines)


def drift(server: Server, path: Path) -> Drift:
    """Compare a server with its entry in a config.toml, which may hold anything."""
    try:
        entries = _entries(server, path)
        if not entries:
            return Drift(server.name, "missing", [], [])
        entry = entries[0]
        differences = list(_differences(server, entry))
    except FileNotFoundError:
        return Drift(server.name, "missing", [], [])
    except (OSError, ValueError, TypeError, AttributeError) as error:
        return Drift(server.name, "unreadable", [str(error)], [])
    if len(entries) > 1:
        differences.append(f"a second entry stands under [mcp_servers.{server.name}]; remove it")
    notes = []
    if "omit_tools_from" in entry:
        notes.append(f"omit_tools_from is {entry['omit_tools_from']}")
    return Drift(server.name, "differs" if differences else "current", differences, notes)


def _entries(server: Server, path: Path) -> list[dict[str, Any]]:
    """Return the server's tables: that with underscores in its name, and then that with hyphens."""
    settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    tables = dict(settings.get("mcp_servers", {}))
    spellings = dict.fromkeys([table_name(server), server.name])
    return [dict(tables[name]) for name in spellings if name in tables]


def _differences(server: Server, entry: dict[str, Any]) -> Iterator[str]:
    if os.path.normcase(entry.get("command", "")) != os.path.normcase(server.command):
        yield f"command (the executable) is {entry.get('command')}, not {server.command}"
    args = entry.get("args", [])
    if args != server.args:
        yield f"args are {args}, not {server.args}"
    variables = entry.get("env", {})
    for name, value in server.env.items():
        if variables.get(name) != value:
            yield f"env lacks {name} = {value}"
    if entry.get("enabled", True) is not True:
        yield "enabled is not true"
    if "enabled_tools" in entry:
        yield "enabled_tools hides every tool that it does not name; remove it"
    if entry.get("disabled_tools"):
        yield f"disabled_tools hides {', '.join(entry['disabled_tools'])}"
    has_slow_tools = server.tool_seconds > USUAL_TOOL_SECONDS
    if has_slow_tools and entry.get("tool_timeout_sec", 0) < server.tool_seconds:
        yield f"tool_timeout_sec is below {server.tool_seconds}"
