"""How a client is to start each server, in the form that each client reads."""

import json
import os
import re
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

from citeproof_shared.errors import UserError
from citeproof_shared.files import expanded, path_in_variable
from citeproof_shared.shell import installed_program
from zotero_fulltext.config import FOLDER_VARIABLES, INDEX_VARIABLE, find_config, output_root
from zotero_fulltext.optional_tools import USUAL_TOOL_SECONDS, OptIns

DEFAULT_NAME, REVIEW_NAME = "zotero-fulltext", "citeproof"
_PASSED_ON = ("CITEPROOF_MCP_HOME", "CITEPROOF_IMPORT_FOLDERS")


@dataclass(frozen=True)
class Server:
    name: str
    command: str
    args: list[str]
    env: dict[str, str] = field(default_factory=dict)
    tool_seconds: int = USUAL_TOOL_SECONDS
    """The longest that one of its calls may take."""

    @property
    def entry(self) -> dict[str, object]:
        return {"command": self.command, "args": self.args} | ({"env": self.env} if self.env else {})


def servers(name: str, config: Path | None, db: Path | None, opt_ins: OptIns) -> list[Server]:
    """Every path is absolute, since clients start servers in any folder and with few variables."""
    if not re.fullmatch(r"\w[\w-]{0,63}", name, re.ASCII) or name == REVIEW_NAME:
        raise UserError("invalid_server_name", f"--server-name takes letters, digits, - and _, and not {REVIEW_NAME}.")
    opt_ins.check()
    by_index = db or (not config and os.environ.get(INDEX_VARIABLE))
    file = find_config(config) if config or not by_index else None
    index = str(output_root(file, db) / "index" / "zotero_text_index.sqlite")
    with_config = ["--config", str(file)] if file else []
    own = with_config + ["--db", index] * bool(by_index) + opt_ins.flags
    variables = {
        variable: os.pathsep.join(str(expanded(folder)) for folder in value.split(os.pathsep) if folder)
        for variable in _PASSED_ON
        if (value := os.environ.get(variable))
    }
    variables |= {INDEX_VARIABLE: index} if by_index and not file else {}
    folders = {name: str(path) for name in FOLDER_VARIABLES.values() if (path := path_in_variable(name))}
    return [
        Server(
            name,
            *_program("zotero-fulltext-mcp", "zotero_fulltext.server", own),
            folders,
            opt_ins.longest_call_seconds,
        ),
        Server(REVIEW_NAME, *_program("citeproof-mcp", "citeproof.server", with_config), variables | folders),
    ]


def json_settings(wanted: list[Server]) -> dict[str, dict[str, object]]:
    """For the clients that keep their servers in a JSON file."""
    entries = {server.name: server.entry for server in wanted}
    typed = {name: {"type": "stdio"} | entry for name, entry in entries.items()}
    return {"claude-desktop": {"mcpServers": entries}, "cursor": {"mcpServers": entries}, "vscode": {"servers": typed}}


def toml_string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _program(script: str, module: str, args: list[str]) -> tuple[str, list[str]]:
    """What npx has started lies in a cache, which may be cleared, so the client is given npx too."""
    if package := os.environ.get("CITEPROOF_NPX_PACKAGE"):
        return shutil.which("npx") or "npx", ["--yes", f"--package={package}", script, *args]
    path = installed_program(script)
    return (str(path), args) if path else (sys.executable, ["-m", module, *args])
