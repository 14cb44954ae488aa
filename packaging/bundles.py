"""The Claude Desktop extensions and the npx launcher. Each carries the wheel, and takes its version from it."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

from tools import ROOT, Tools

_HERE = Path(__file__).parent
_PROGRAMS = ("citeproof-mcp", "zotero-fulltext-mcp", "citeproof", "zotero-fulltext")
_REPLY_LIMIT = {"CITEPROOF_MAX_REPLY_CHARS": "40000"}
_PYTHONS = ">=3.11,<3.15"
"""Without a bound uv takes the newest Python, for which onnxruntime and PyStemmer have no builds."""


def _folder(title: str, description: str) -> dict[str, Any]:
    return {"type": "directory", "title": title, "description": description, "required": False}


# By the variable that each becomes.
_LIBRARY = {
    "CITEPROOF_ZOTERO_FOLDER": _folder(
        "Zotero's data folder", "It holds zotero.sqlite. Leave it empty to have it found."
    ),
    "CITEPROOF_LINKED_FOLDER": _folder(
        "Linked files", "Zotero's base folder for them. Leave it empty to have it found."
    ),
    "CITEPROOF_OUTPUT_FOLDER": _folder("Converted text", "Optional. If you choose one, choose it in both extensions."),
}
_EXTENSIONS: dict[str, tuple[str, str, dict[str, dict[str, Any]]]] = {
    "citeproof": (
        "CiteProof",
        "Keeps a systematic review's record, pools its results, and checks its quotes and numbers against the papers.",
        {
            "CITEPROOF_MCP_HOME": _folder("Reviews", "Default: .citeproof-mcp in your home folder."),
            "CITEPROOF_IMPORT_FOLDERS": _folder("Search exports", "A folder whose exports may be imported."),
            **_LIBRARY,
        },
    ),
    "zotero-fulltext": (
        "Zotero full text",
        "Searches and reads your papers, supplements and notes, in Zotero or in plain folders, offline.",
        {
            "CITEPROOF_ENABLE_SYNC": {
                "type": "boolean",
                "title": "Let the assistant convert my library",
                "description": "Needed unless you run convert-new in a terminal. Zotero itself is never changed.",
                "default": False,
            },
            **_LIBRARY,
        },
    ),
}


def _version(wheel: Path) -> str:
    """As npm and the manifest write it: 1.0.0rc1 is 1.0.0-rc1."""
    return re.sub(r"^(\d+\.\d+\.\d+)\.?(?=[a-z])", r"\1-", wheel.name.split("-")[1])


def _staged(source: str, target: Path, wheel: Path, texts: dict[str, str]) -> Path:
    shutil.copytree(_HERE / source, target, ignore=shutil.ignore_patterns("__pycache__"))
    for file in (wheel, ROOT / "LICENSE"):
        shutil.copy(file, target)
    for name, text in texts.items():
        (target / name).write_bytes(text.encode("utf-8"))
    return target


def extensions(tools: Tools, wheel: Path, work: Path) -> list[Path]:
    for name in _EXTENSIONS:
        project = f"""\
[project]
name = "{name}-extension"
version = "{wheel.name.split("-")[1]}"
requires-python = "{_PYTHONS}"
dependencies = ["citeproof"]

[tool.uv.sources]
citeproof = {{ path = "{wheel.name}" }}
"""
        texts = {"pyproject.toml": project, "manifest.json": json.dumps(_manifest(name, _version(wheel)), indent=2)}
        folder = _staged("extension", work / name, wheel, texts)
        tools.mcpb("validate", folder / "manifest.json")
        tools.mcpb("pack", folder, work / f"{name}.mcpb")
    return [work / f"{name}.mcpb" for name in _EXTENSIONS]


def _manifest(name: str, version: str) -> dict[str, Any]:
    title, description, settings = _EXTENSIONS[name]
    keys = {variable: variable.removeprefix("CITEPROOF_").lower() for variable in settings}
    return {
        "manifest_version": "0.4",
        "name": name,
        "display_name": title,
        "version": version,
        "description": description,
        "author": {"name": "CiteProof"},
        "license": "MIT",
        "server": {
            "type": "uv",
            "entry_point": "start.py",
            "mcp_config": {
                "command": "uv",
                "args": ["run", "--directory", "${__dirname}", "start.py", name],
                "env": {variable: f"${{user_config.{key}}}" for variable, key in keys.items()} | _REPLY_LIMIT,
            },
        },
        "tools_generated": True,
        "user_config": {keys[variable]: setting for variable, setting in settings.items()},
        "compatibility": {"platforms": ["darwin", "win32", "linux"]},
    }


def npx(tools: Tools, wheel: Path, work: Path) -> Path:
    package = {
        "name": "citeproof-mcp",
        "version": _version(wheel),
        "description": "Starts CiteProof's MCP servers through uv.",
        "license": "MIT",
        "engines": {"node": ">=18"},
        "config": {"python": _PYTHONS},
        "bin": {program: f"{program}.js" for program in _PROGRAMS},
    }
    starters = {
        f"{program}.js": f'#!/usr/bin/env node\nrequire("./launch.js")("{program}");\n' for program in _PROGRAMS
    }
    folder = _staged("npx", work / "npx", wheel, {"package.json": json.dumps(package, indent=2), **starters})
    tools.npm("pack", folder=folder)
    (packed,) = folder.glob("*.tgz")
    return packed.rename(work / "citeproof-mcp.tgz")
