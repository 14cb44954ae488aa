"""Claude Code's user-wide servers. Its settings are read here, but changed only through its own command."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any, Literal

from citeproof_shared.errors import UserError
from zotero_fulltext.clients.registration import Server

Outcome = Literal["added", "replaced", "unchanged"]
_SCOPE = ("--scope", "user")
_COMMAND_SECONDS = 120


def add_command(server: Server) -> list[str]:
    """Return the words of the command that registers a server."""
    env_options = []
    for name, value in server.env.items():
        env_options += ["--env", f"{name}={value}"]
    return ["claude", "mcp", "add", *_SCOPE, server.name, *env_options, "--", server.command, *server.args]


def register(server: Server) -> Outcome:
    """Add a server, or replace its entry. Variables that the user has added to an earlier entry are kept."""
    old_entry = _registered().get(server.name)
    if old_entry is None:
        _add(server, None)
        return "added"

    old_env = old_entry.get("env", {})
    old = Server(server.name, old_entry.get("command"), old_entry.get("args", []), old_env)
    new = Server(server.name, server.command, server.args, old_env | server.env)
    if new == old:
        return "unchanged"
    failure = _run_claude("mcp", "remove", *_SCOPE, server.name)
    if failure:
        raise UserError("registration_failed", f"{server.name} could not be replaced, and is as it was: {failure}")
    _add(new, old_entry)
    return "replaced"


def is_installed() -> bool:
    """Return whether the `claude` command is on the PATH."""
    return shutil.which("claude") is not None


def _add(server: Server, old_entry: object) -> None:
    """Add a server. If that fails, put back the entry that it had, and raise."""
    try:
        failure = _run_claude(*add_command(server)[1:])
    except KeyboardInterrupt:
        failure = "interrupted"
    if failure:
        state = _restore(server.name, old_entry)
        raise UserError("registration_failed", f"Claude Code did not register {server.name}: {failure} {state}")


def _restore(name: str, old_entry: object) -> str:
    """Put back a server's entry if it had one, and return a sentence that says how things stand."""
    if old_entry is None:
        return "It had no entry before either."
    as_json = json.dumps(old_entry)
    failure = _run_claude("mcp", "add-json", *_SCOPE, name, as_json)
    if failure:
        return f"Its old entry could not be restored either. It was: {as_json}"
    return "Its old entry was restored."


def _registered() -> dict[str, Any]:
    """Return the entries in Claude Code's settings, by the server's name."""
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()
    path = Path(folder, ".claude.json")
    try:
        entries = json.loads(path.read_bytes()).get("mcpServers", {})
        return {name: dict(entry) for name, entry in entries.items()}
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise UserError(
            "registration_failed",
            f"{path} cannot be read, so nothing was changed. Repair it, or run the printed commands.",
        ) from error


def _run_claude(*arguments: str) -> str | None:
    """Run the `claude` command. Return what it said if it failed, and otherwise None."""
    try:
        done = subprocess.run(
            [shutil.which("claude") or "claude", *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_COMMAND_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    if done.returncode == 0:
        return None
    output = done.stderr or done.stdout
    return output.strip() or f"exit status {done.returncode}."
