"""Check, quickly and without writing, what a conversion and the servers need."""

import importlib.metadata
import importlib.util
import json
import os
import platform
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from citeproof_shared import __version__
from citeproof_shared.errors import UserError
from citeproof_shared.shell import command_line
from zotero_fulltext.config import Config, find_config, load_config
from zotero_fulltext.extract.tessdata import find_tessdata
from zotero_fulltext.index.generation import current_generation
from zotero_fulltext.index.lock import refuse_foreign
from zotero_fulltext.optional_tools import has_marker
from zotero_fulltext.zotero.attachments import read_attachments
from zotero_fulltext.zotero.locate import DATABASE

_SERVERS = {"zotero-fulltext-mcp", "citeproof-mcp", "zotero_fulltext.server", "citeproof.server"}


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str
    required: bool = True
    recovery: str | None = None
    """A command to run, for a check that failed."""


def check_setup(explicit: Path | None, *, require_mcp: bool = False) -> list[Check]:
    checks = [Check("python_version", True, platform.python_version()), _install_version(), _running_servers()]
    has_mcp = importlib.util.find_spec("mcp") is not None
    reinstall = None if has_mcp else command_line(sys.executable, "-m", "pip", "install", "mcp>=2.4,<3")
    checks.append(Check("extra:mcp", has_mcp, "installed" if has_mcp else "not installed", require_mcp, reinstall))
    checks.append(
        Check(
            "extra:marker", True, "installed" if has_marker() else "not installed; only reconvert-math needs it", False
        )
    )
    file = find_config(explicit)
    try:
        config = load_config(file, check_zotero=False)
    except UserError as error:
        return [*checks, Check("config", False, error.message, recovery=_ours("check-setup", file))]
    checks.append(Check("config", True, str(file or "none; the folders come from variables, or were found")))
    for name, trouble, detail, required in _folders(config):
        checks.append(Check(name, not trouble, trouble or detail, required, trouble and _ours("check-setup", file)))
    return [*checks, _index(config, file, require_mcp)]


def _ours(command: str, config: Path | None) -> str:
    return command_line("zotero-fulltext", command, *(("--config", config) if config else ()))


def _install_version() -> Check:
    """An editable install keeps the version and the requirements that it was made with, while its code moves on."""
    try:
        distribution = importlib.metadata.distribution("citeproof")
    except importlib.metadata.PackageNotFoundError:
        return Check("install_version", True, f"{__version__} (run from its source)", False)
    if distribution.version == __version__:
        return Check("install_version", True, __version__, False)
    origin = json.loads(distribution.read_text("direct_url.json") or "{}")
    editable = ["--editable"] if origin.get("dir_info", {}).get("editable") else []
    source = Path(__file__).parents[2] if editable else origin.get("url", ".")
    detail = f"{distribution.version} is installed, but the code is {__version__}. Quit your MCP clients and reinstall."
    return Check(
        "install_version", False, detail, False, command_line(sys.executable, "-m", "pip", "install", *editable, source)
    )


def _running_servers() -> Check:
    running = []
    for process in psutil.process_iter(["cmdline"]):
        if not _SERVERS.isdisjoint(
            Path(word).name.removesuffix(".exe") for word in (process.info["cmdline"] or ())[:3]
        ):
            running.append(str(process.pid))
    if not running:
        return Check("running_server", True, "none", False)
    detail = (
        f"process {', '.join(running)}. A server runs the code that it started with, and on Windows it blocks a "
        "reinstall: quit your MCP clients before upgrading."
    )
    return Check("running_server", False, detail, False)


def _folders(config: Config) -> Iterator[tuple[str, str | None, str, bool]]:
    """Each check's name, its trouble if any, what to say otherwise, and whether a conversion depends on it."""
    data, linked, root = config.zotero_data_directory, config.linked_attachments, config.output_root
    advice = "Set it to the folder that Zotero shows under Settings > Advanced."
    yield "zotero_data_directory", None if os.path.isdir(data) else f"{data} is no folder. {advice}", str(data), True
    try:
        trouble, count = None, len(read_attachments(data, linked))
    except (UserError, OSError) as error:
        trouble, count = getattr(error, "message", None) or f"{error}. Check its permissions.", 0
    yield DATABASE, trouble, f"{data / DATABASE} lists {count} PDFs", True
    trouble = (
        f"{linked} is no folder. Connect its drive, or correct the config."
        if linked and not os.path.isdir(linked)
        else None
    )
    yield "linked_attachments", trouble, str(linked or "no base folder is set"), True
    yield "output_root", _output_trouble(root), str(root), True
    tessdata, languages = find_tessdata(config.ocr_languages), config.ocr_languages
    trouble = None if tessdata else f"Scans are not read until Tesseract is installed with the data for {languages}."
    yield "ocr", trouble, str(tessdata), False


def _output_trouble(root: Path) -> str | None:
    nearest = next(folder for folder in (root, *root.parents) if os.path.exists(folder) or folder == folder.parent)
    if not os.path.isdir(nearest) or not os.access(nearest, os.W_OK):
        return f"{nearest} is not a folder that you can write in. Choose another output_root."
    try:
        refuse_foreign(root)
    except UserError as error:
        return error.message
    return None


def _index(config: Config, file: Path | None, required: bool) -> Check:
    try:
        with current_generation(config.output_root) as generation:
            detail, trouble = f"generation {generation.id}, {generation.paper_count()} PDFs", generation.fallback
            texts = (paper.content_sha256 for paper in generation.all_papers().values())
            if lost := sum(generation.store.text_state(text) is None for text in texts):
                trouble = trouble or f"The Markdown of {lost} PDFs is missing."
            if not generation.has_our_tokens():
                trouble = "Another version made this index. Run `zotero-fulltext rebuild-index`."
    except UserError as error:
        trouble = error.message
    if not trouble:
        return Check("published_index", True, detail, required)
    return Check(
        "published_index",
        False,
        trouble,
        required,
        _ours("rebuild-index" if "rebuild-index" in trouble else "convert-new", file),
    )
