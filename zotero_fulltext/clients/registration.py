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
from citeproof_shared.reply_limit import LIMIT_VARIABLE, USUAL_LIMIT, reply_limit
from citeproof_shared.shell import installed_program
from zotero_fulltext.config import (
    DEFAULT_OUTPUT_VARIABLE,
    FOLDER_VARIABLES,
    INDEX_VARIABLE,
    default_output_root,
    find_config,
    output_root,
)
from zotero_fulltext.optional_tools import USUAL_TOOL_SECONDS, OptIns

DEFAULT_NAME = "zotero-fulltext"
REVIEW_NAME = "citeproof"
_SERVER_NAME = re.compile(r"\w[\w-]{0,63}", re.ASCII)
_REVIEW_VARIABLES = ("CITEPROOF_MCP_HOME", "CITEPROOF_IMPORT_FOLDERS")
"""These name folders of the review server, and are passed on to it if they are set."""
_LIBRARY_VARIABLES = (*FOLDER_VARIABLES.values(), "XDG_CONFIG_HOME", "TESSDATA_PREFIX")
"""These name the library's folders, that of the user's config, and that of the OCR data. They go to both servers."""


@dataclass(frozen=True)
class Server:
    """How a client is to start one server."""

    name: str
    command: str
    args: list[str]
    env: dict[str, str] = field(default_factory=dict)
    tool_seconds: int = USUAL_TOOL_SECONDS
    """The longest that one of its calls may take."""

    @property
    def entry(self) -> dict[str, object]:
        """Its entry in a client's JSON settings."""
        entry: dict[str, object] = {"command": self.command, "args": self.args}
        if self.env:
            entry["env"] = self.env
        return entry


def servers(name: str, config: Path | None, db: Path | None, opt_ins: OptIns) -> list[Server]:
    """Return the full-text server and the review server.

    Every path is absolute, since clients start servers in any folder and with few variables.
    """
    if not _SERVER_NAME.fullmatch(name) or name == REVIEW_NAME:
        raise UserError("invalid_server_name", f"--server-name takes letters, digits, - and _, and not {REVIEW_NAME}.")
    opt_ins.check()

    is_index_in_variable = not config and bool(os.environ.get(INDEX_VARIABLE))
    is_index_named = db is not None or is_index_in_variable
    # A config that is merely found may belong to another index than the one that is named.
    config_file = None if is_index_named and not config else find_config(config)
    index = str(output_root(config_file, db) / "index" / "zotero_text_index.sqlite")

    config_args = ["--config", str(config_file)] if config_file else []
    index_args = ["--db", index] if is_index_named else []
    library_variables = _library_variables(config_file) | {LIMIT_VARIABLE: str(reply_limit() or USUAL_LIMIT)}
    review_variables = _review_variables()
    if is_index_named and not config_file:
        review_variables[INDEX_VARIABLE] = index

    command, args = _program("zotero-fulltext-mcp", "zotero_fulltext.server", config_args + index_args + opt_ins.flags)
    fulltext = Server(name, command, args, library_variables, opt_ins.longest_call_seconds)
    command, args = _program("citeproof-mcp", "citeproof.server", config_args)
    review = Server(REVIEW_NAME, command, args, review_variables | library_variables)
    return [fulltext, review]


def json_settings(wanted: list[Server]) -> dict[str, dict[str, object]]:
    """Return the settings of each client that keeps its servers in a JSON file."""
    entries = {server.name: server.entry for server in wanted}
    typed_entries = {name: {"type": "stdio"} | entry for name, entry in entries.items()}
    return {
        "claude-desktop": {"mcpServers": entries},
        "cursor": {"mcpServers": entries},
        "vscode": {"servers": typed_entries},
    }


def toml_string(text: str) -> str:
    """Write a text as a TOML string. That is a JSON string, but for the delete character, which must be escaped."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _library_variables(config_file: Path | None) -> dict[str, str]:
    """Return the variables by which a server finds the same folders as this process."""
    variables = {}
    for name in _LIBRARY_VARIABLES:
        folder = path_in_variable(name)
        if folder:
            variables[name] = str(folder)
    if not config_file and FOLDER_VARIABLES["output_root"] not in variables:
        variables[DEFAULT_OUTPUT_VARIABLE] = str(default_output_root())
    return variables


def _review_variables() -> dict[str, str]:
    variables = {}
    for name in _REVIEW_VARIABLES:
        value = os.environ.get(name)
        if value:
            folders = [str(expanded(folder)) for folder in value.split(os.pathsep) if folder]
            variables[name] = os.pathsep.join(folders)
    return variables


def _program(script: str, module: str, args: list[str]) -> tuple[str, list[str]]:
    """Return the command and the arguments that start a server."""
    npx_package = os.environ.get("CITEPROOF_NPX_PACKAGE")
    if npx_package:
        # What npx has started lies in a cache, which may be cleared, so the client is given npx too.
        npx = shutil.which("npx") or "npx"
        return npx, ["--yes", f"--package={npx_package}", script, *args]
    installed = installed_program(script)
    if installed:
        return str(installed), args
    return sys.executable, ["-m", module, *args]
