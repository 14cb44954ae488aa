"""Check, quickly and without writing, what a conversion and the servers need."""

import importlib.metadata
import importlib.util
import json
import os
import platform
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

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

_Command = Literal["check-setup", "convert-new", "rebuild-index"]

_SERVER_NAMES = {"zotero-fulltext-mcp", "citeproof-mcp", "zotero_fulltext.server", "citeproof.server"}
_WORDS_NAMING_A_PROGRAM = 3
"""A server's name is among the first words of its command line, as in `python -m citeproof.server`."""


@dataclass(frozen=True)
class Check:
    """The result of one check. The setup works as long as no required check fails."""

    name: str
    ok: bool
    detail: str
    required: bool = True
    recovery: str | None = None
    """A command to run, for a check that failed."""


def check_setup(explicit: Path | None, *, require_mcp: bool = False) -> list[Check]:
    """Check the installation, the config file `explicit` or the usual one, its folders and the index.

    With `require_mcp`, the checks that only the servers depend on are required too.
    """
    checks = [
        Check("python_version", ok=True, detail=platform.python_version()),
        _check_install_version(),
        _check_running_servers(),
        _check_mcp(required=require_mcp),
        _check_marker(),
    ]
    config_file = find_config(explicit)
    check_again = _command("check-setup", config_file)
    try:
        config = load_config(config_file, check_zotero=False)
    except UserError as error:
        return [*checks, Check("config", ok=False, detail=error.message, recovery=check_again)]
    source = str(config_file) if config_file else "none; the folders come from variables, or were found"
    checks.append(Check("config", ok=True, detail=source))

    of_zotero = [_check_zotero_folder, _check_database, _check_linked_folder] if config.zotero_data_directory else []
    of_folders = [_check_folders] if config.folders else []
    for check_setting in (*of_zotero, *of_folders, _check_output, _check_ocr):
        check = check_setting(config)
        checks.append(check if check.ok else replace(check, recovery=check_again))
    checks.append(_check_index(config.output_root, config_file, required=require_mcp))
    return checks


def _command(name: _Command, config_file: Path | None) -> str:
    if config_file is None:
        return command_line("zotero-fulltext", name)
    return command_line("zotero-fulltext", name, "--config", config_file)


def _pip_install(*arguments: str | Path) -> str:
    return command_line(sys.executable, "-m", "pip", "install", *arguments)


def _check_install_version() -> Check:
    """Compare the installed version with the code's.

    An editable install keeps the version and the requirements that it was made with, while its code moves on.
    """
    try:
        distribution = importlib.metadata.distribution("citeproof")
    except importlib.metadata.PackageNotFoundError:
        return Check("install_version", ok=True, detail=f"{__version__} (run from its source)", required=False)
    if distribution.version == __version__:
        return Check("install_version", ok=True, detail=__version__, required=False)

    origin_text = distribution.read_text("direct_url.json")
    origin = json.loads(origin_text) if origin_text else {}
    if origin.get("dir_info", {}).get("editable"):
        reinstall = _pip_install("--editable", Path(__file__).parents[2])
    else:
        reinstall = _pip_install(origin.get("url", "."))
    detail = f"{distribution.version} is installed, but the code is {__version__}. Quit your MCP clients and reinstall."
    return Check("install_version", ok=False, detail=detail, required=False, recovery=reinstall)


def _check_running_servers() -> Check:
    process_ids = []
    for process in psutil.process_iter(["cmdline"]):
        words = process.info["cmdline"]
        if words and _is_server(words):
            process_ids.append(str(process.pid))
    if not process_ids:
        return Check("running_server", ok=True, detail="none", required=False)
    detail = (
        f"process {', '.join(process_ids)}. A server runs the code that it started with, and on Windows it blocks a "
        "reinstall: quit your MCP clients before upgrading."
    )
    return Check("running_server", ok=False, detail=detail, required=False)


def _is_server(command_words: list[str]) -> bool:
    first_words = command_words[:_WORDS_NAMING_A_PROGRAM]
    return any(Path(word).name.removesuffix(".exe") in _SERVER_NAMES for word in first_words)


def _check_mcp(*, required: bool) -> Check:
    if importlib.util.find_spec("mcp") is not None:
        return Check("extra:mcp", ok=True, detail="installed", required=required)
    return Check("extra:mcp", ok=False, detail="not installed", required=required, recovery=_pip_install("mcp>=2.4,<3"))


def _check_marker() -> Check:
    detail = "installed" if has_marker() else "not installed; only reconvert-math needs it"
    return Check("extra:marker", ok=True, detail=detail, required=False)


def _check_zotero_folder(config: Config) -> Check:
    folder = config.require_zotero()
    if os.path.isdir(folder):
        return Check("zotero_data_directory", ok=True, detail=str(folder))
    detail = f"{folder} is no folder. Set it to the folder that Zotero shows under Settings > Advanced."
    return Check("zotero_data_directory", ok=False, detail=detail)


def _check_database(config: Config) -> Check:
    folder = config.require_zotero()
    try:
        attachments = read_attachments(folder, config.linked_attachments)
    except UserError as error:
        return Check(DATABASE, ok=False, detail=error.message)
    except OSError as error:
        return Check(DATABASE, ok=False, detail=f"{error}. Check its permissions.")
    return Check(DATABASE, ok=True, detail=f"{folder / DATABASE} lists {len(attachments)} PDFs")


def _check_linked_folder(config: Config) -> Check:
    folder = config.linked_attachments
    if folder is None:
        return Check("linked_attachments", ok=True, detail="no base folder is set")
    if os.path.isdir(folder):
        return Check("linked_attachments", ok=True, detail=str(folder))
    detail = f"{folder} is no folder. Connect its drive, or correct the config."
    return Check("linked_attachments", ok=False, detail=detail)


def _check_folders(config: Config) -> Check:
    if absent := [str(folder) for folder in config.folders if not os.path.isdir(folder)]:
        detail = f"Not there: {', '.join(absent)}. Connect its drive, correct the config, or use --forget-folder."
        return Check("folders", ok=False, detail=detail)
    return Check("folders", ok=True, detail=", ".join(map(str, config.folders)))


def _check_output(config: Config) -> Check:
    root = config.output_root
    # An output folder that is not there yet will be made in the nearest one that is.
    nearest = root
    while not os.path.exists(nearest) and nearest != nearest.parent:
        nearest = nearest.parent
    if not os.path.isdir(nearest) or not os.access(nearest, os.W_OK):
        detail = f"{nearest} is not a folder that you can write in. Choose another output_root."
        return Check("output_root", ok=False, detail=detail)
    try:
        refuse_foreign(root)
    except UserError as error:
        return Check("output_root", ok=False, detail=error.message)
    return Check("output_root", ok=True, detail=str(root))


def _check_ocr(config: Config) -> Check:
    if tessdata := find_tessdata(config.ocr_languages):
        return Check("ocr", ok=True, detail=str(tessdata), required=False)
    detail = f"Scans are not read until Tesseract is installed with the data for {config.ocr_languages}."
    return Check("ocr", ok=False, detail=detail, required=False)


def _check_index(root: Path, config_file: Path | None, *, required: bool) -> Check:
    def failed(detail: str, remedy: _Command) -> Check:
        recovery = _command(remedy, config_file)
        return Check("published_index", ok=False, detail=detail, required=required, recovery=recovery)

    try:
        with current_generation(root) as generation:
            papers = generation.all_papers().values()
            is_searchable = generation.is_searchable()
    except UserError as error:
        return failed(error.message, "rebuild-index" if _is_damaged_index(error, root) else "convert-new")
    if not is_searchable:
        return failed("Another version made this index. Run `zotero-fulltext rebuild-index`.", "rebuild-index")
    if generation.fallback:
        return failed(generation.fallback, "rebuild-index")
    lost_texts = sum(generation.store.text_state(paper.content_sha256) is None for paper in papers)
    if lost_texts:
        return failed(f"The Markdown of {lost_texts} PDFs is missing.", "convert-new")
    return Check(
        "published_index", ok=True, detail=f"generation {generation.id}, {len(papers)} PDFs", required=required
    )


def _is_damaged_index(error: UserError, root: Path) -> bool:
    """Return whether the index could not be opened because of damage, which a rebuild repairs."""
    from zotero_fulltext.index.pointer import read_pointer

    if error.code != "index_unavailable":
        return error.code == "index_pointer_invalid"
    # An earlier version's index has this code too, and is told by its pointer.
    try:
        read_pointer(root)
    except UserError as pointer_error:
        return pointer_error.code != "index_unavailable"
    return True
