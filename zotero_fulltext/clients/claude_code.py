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
_SECONDS = 120


def add_command(server: Server) -> list[str]:
    variables = [word for name, value in server.env.items() for word in ("--env", f"{name}={value}")]
    return ["claude", "mcp", "add", *_SCOPE, server.name, *variables, "--", server.command, *server.args]


def register(server: Server) -> Outcome:
    """Variables that the user has added to an earlier entry are kept."""
    old = _registered().get(server.name)
    if old is not None:
        server = Server(server.name, server.command, server.args, old.get("env", {}) | server.env)
        if Server(server.name, old.get("command"), old.get("args", []), old.get("env", {})) == server:
            return "unchanged"
        if refusal := _claude("mcp", "remove", *_SCOPE, server.name):
            raise UserError("registration_failed", f"{server.name} could not be replaced, and is as it was: {refusal}")
    try:
        refusal = _claude(*add_command(server)[1:])
    except KeyboardInterrupt:
        refusal = "interrupted"
    if not refusal:
        return "added" if old is None else "replaced"
    if old is None:
        state = "It had no entry before either."
    elif not _claude("mcp", "add-json", *_SCOPE, server.name, json.dumps(old)):
        state = "Its old entry was restored."
    else:
        state = f"Its old entry could not be restored either. It was: {json.dumps(old)}"
    raise UserError("registration_failed", f"Claude Code did not register {server.name}: {refusal} {state}")


def is_installed() -> bool:
    return shutil.which("claude") is not None


def _registered() -> dict[str, Any]:
    path = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
    try:
        return {name: dict(entry) for name, entry in json.loads(path.read_bytes()).get("mcpServers", {}).items()}
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise UserError(
            "registration_failed",
            f"{path} cannot be read, so nothing was changed. Mend it, or run the printed commands.",
        ) from error


def _claude(*arguments: str) -> str | None:
    """What it said, if it failed."""
    try:
        done = subprocess.run(
            [shutil.which("claude") or "claude", *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return ((done.stderr or done.stdout).strip() or f"exit status {done.returncode}.") if done.returncode else None
