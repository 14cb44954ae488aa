"""The command that tells MCP clients how to start both servers."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from citeproof_shared.commands import ConfigOption, JsonOption, Options
from citeproof_shared.errors import UserError
from citeproof_shared.shell import command_line
from zotero_fulltext.cli.display import show
from zotero_fulltext.clients import claude_code, codex
from zotero_fulltext.clients.registration import DEFAULT_NAME, Server, json_settings, servers
from zotero_fulltext.optional_tools import OptIns
from zotero_fulltext.server import (
    BibtexEndpointOption,
    BibtexOption,
    DatabaseOption,
    ReconvertOption,
    RetryOption,
    SyncOption,
)

app = typer.Typer()
_JSON_FILES = {
    "claude-desktop": "Claude Desktop: claude_desktop_config.json (Settings > Developer > Edit Config)",
    "cursor": "Cursor: ~/.cursor/mcp.json",
    "vscode": "VS Code: .vscode/mcp.json, or the command MCP: Open User Configuration",
}
_STATES = {
    "current": "is current.",
    "missing": "is missing. Paste its block.",
    "differs": "differs. Replace it with its block, and restart Codex.",
    "unreadable": "cannot be compared, because the file is unreadable.",
}


@app.command()
def install_mcp(
    context: typer.Context,
    config: ConfigOption = None,
    db: DatabaseOption = None,
    server_name: Annotated[str, typer.Option(help="What clients call the full-text server.")] = DEFAULT_NAME,
    apply: Annotated[bool, typer.Option("--apply", help="Also register both servers with Claude Code.")] = False,
    codex_config: Annotated[Path | None, typer.Option(help="The config.toml to compare. It is never edited.")] = None,
    retry_timeout: RetryOption = False,
    reconvert: ReconvertOption = False,
    bibtex: BibtexOption = False,
    bibtex_endpoint: BibtexEndpointOption = None,
    sync: SyncOption = False,
    as_json: JsonOption = False,
) -> None:
    """Print how to register both servers with Claude Code, Codex, Claude Desktop, Cursor and VS Code."""
    options = Options.of(context, config, as_json)
    opt_ins = OptIns(retry_timeout, reconvert, bibtex, bibtex_endpoint, sync)
    wanted = servers(server_name, options.config, db, opt_ins)

    claude_commands = [command_line(*claude_code.add_command(server)) for server in wanted]
    lines = ["# Claude Code: run these, or add --apply, which is surer in PowerShell", *claude_commands, ""]

    codex_file = codex.config_path(codex_config)
    codex_blocks = "\n\n".join(map(codex.block, wanted))
    drifts = [codex.drift(server, codex_file) for server in wanted]
    lines += [f"# Codex: {codex_file}", codex_blocks, ""]
    for drift in drifts:
        lines += _describe_drift(drift)

    settings = json_settings(wanted)
    for client, place in _JSON_FILES.items():
        lines += ["", f"# {place}", json.dumps(settings[client], indent=2, ensure_ascii=False)]

    applied = _apply(wanted) if apply else {}
    if applied:
        lines.append("")
        lines += [f"Claude Code: {name} {outcome}." for name, outcome in applied.items()]

    result = {
        "ok": True,
        "claude-code": claude_commands,
        "codex": codex_blocks,
        **settings,
        "codex_drift": [asdict(drift) for drift in drifts],
        "applied": applied,
    }
    show(options, result, *lines)


def _describe_drift(drift: codex.Drift) -> list[str]:
    lines = [f"# Codex's entry for {drift.server} {_STATES[drift.state]}"]
    lines += [f"#   {difference}" for difference in drift.differences]
    lines += [f"#   Note: {note}" for note in drift.notes]
    return lines


def _apply(wanted: list[Server]) -> dict[str, claude_code.Outcome]:
    """Register the servers with Claude Code. A failure also says what was done before it."""
    if not claude_code.is_installed():
        print("`claude` is not on the PATH, so nothing was registered. Run the printed commands.", file=sys.stderr)
        return {}
    applied: dict[str, claude_code.Outcome] = {}
    for server in wanted:
        try:
            applied[server.name] = claude_code.register(server)
        except UserError as error:
            done = "".join(f" {name} was {outcome}." for name, outcome in applied.items())
            raise UserError(error.code, error.message + done) from error
    return applied
