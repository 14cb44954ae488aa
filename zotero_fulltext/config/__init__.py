"""Which folders to use: from a config file if there is one, otherwise from Zotero and the platform."""

import os
import platform
from pathlib import Path

import platformdirs

from citeproof_shared.errors import UserError
from citeproof_shared.files import expanded, is_same_place, path_in_variable
from zotero_fulltext.config.file import read_config, uses_our_keys
from zotero_fulltext.config.settings import Config
from zotero_fulltext.zotero.locate import DATABASE, Installation, find_installation, installations, linked_folder_of

__all__ = [
    "FOLDER_VARIABLES",
    "INDEX_VARIABLE",
    "Config",
    "config_of_index",
    "find_config",
    "load_config",
    "output_root",
    "user_config_path",
]

CONFIG_VARIABLE = "ZOTERO_PDF_TEXT_CONFIG"
INDEX_VARIABLE = "ZOTERO_FULLTEXT_DB"
FOLDER_VARIABLES = {
    "zotero_data_directory": "CITEPROOF_ZOTERO_FOLDER",
    "linked_attachments": "CITEPROOF_LINKED_FOLDER",
    "output_root": "CITEPROOF_OUTPUT_FOLDER",
}
"""In place of a config file, for clients whose settings can only be variables."""


def user_config_path() -> Path:
    return platformdirs.user_config_path("citeproof", appauthor=False) / "config.json"


def default_output_root() -> Path:
    return _named_folders().get("output_root") or platformdirs.user_data_path("citeproof", appauthor=False) / "library"


def _named_folders() -> dict[str, Path]:
    return {key: path for key, name in FOLDER_VARIABLES.items() if (path := path_in_variable(name))}


def find_config(explicit: Path | None = None) -> Path | None:
    """Clients start servers in arbitrary folders, so another program's `config.json` is passed over."""
    if named := explicit or os.environ.get(CONFIG_VARIABLE):
        return expanded(named)
    if _named_folders():
        return None
    local = (Path(name).absolute() for name in (f"config.{platform.node()}.json", "config.json"))
    if found := next((path for path in local if uses_our_keys(path)), None):
        return found
    return user_config_path() if os.path.isfile(user_config_path()) else None


def load_config(explicit: Path | None = None, *, check_zotero: bool = True) -> Config:
    """The settings for converting. Without `check_zotero`, its database need not be there."""
    path = find_config(explicit)
    config, origin = (read_config(path), f"in {path}") if path else (_discovered(), "as it is set")
    data = config.zotero_data_directory
    if check_zotero and not os.path.isfile(data / DATABASE):
        raise UserError(
            "config_unavailable",
            f"zotero_data_directory {origin} is {data}, where no {DATABASE} can be read. "
            "Use the folder that Zotero shows under Settings > Advanced > Data Directory Location.",
        )
    if Path(os.path.realpath(config.output_root)).is_relative_to(os.path.realpath(data)):
        raise UserError(
            "config_unavailable",
            f"output_root {origin} lies inside Zotero's data directory, where CiteProof never writes. "
            "Choose another folder.",
        )
    return config.model_copy(update={"linked_attachments": config.linked_attachments or linked_folder_of(data)})


def output_root(config: Path | None = None, database: Path | None = None) -> Path:
    """The output folder for a reader, which needs no Zotero. Arguments outrank the environment."""
    named = database or (None if config else os.environ.get(INDEX_VARIABLE))
    if not named:
        path = find_config(config)
        return read_config(path).output_root if path else default_output_root()
    place = expanded(named)
    root = place if os.path.isdir(place / "index") else (place if os.path.isdir(place) else place.parent).parent
    if config and not is_same_place(root, output_root(config)):
        raise UserError(
            "database_config_mismatch", "--db is not the index of the --config file. Give only one of them."
        )
    return root


def config_of_index(root: Path, explicit: Path | None) -> Config:
    """The settings by which this output folder is made. These refusals reach MCP clients, so they hold no path."""
    try:
        config = load_config(explicit, check_zotero=False)
    except UserError as error:
        raise UserError(
            error.code,
            "No usable config names this index's Zotero library. Give one with --config; "
            "`zotero-fulltext check-setup` says more.",
        ) from error
    if not is_same_place(config.output_root, root):
        raise UserError("config_required", "The config is for another index. Give this one's with --config.")
    if not os.path.isdir(config.zotero_data_directory):
        raise UserError(
            "config_unavailable",
            "The config's zotero_data_directory is not on this machine. Run `zotero-fulltext check-setup`.",
        )
    return config


def _discovered() -> Config:
    named = _named_folders()
    data = named.get("zotero_data_directory")
    zotero = Installation(data, None) if data else find_installation()
    if zotero is None:
        tried = ", ".join(dict.fromkeys(str(place.data_directory) for place in installations()))
        raise UserError(
            "config_required",
            f"No Zotero library was found: there is no {DATABASE} in {tried}. Name its folder in {user_config_path()} "
            'or in a file given with --config: {"zotero_data_directory": "...", "output_root": "..."}',
        )
    return Config(
        zotero_data_directory=zotero.data_directory,
        linked_attachments=named.get("linked_attachments") or zotero.linked_attachments,
        output_root=default_output_root(),
    )
