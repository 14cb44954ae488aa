"""Which folders to use: from a config file if there is one, otherwise from Zotero and the platform."""

import os
import platform
import sys
from collections.abc import Sequence
from pathlib import Path

import platformdirs

from citeproof_shared.errors import UserError
from citeproof_shared.files import expanded, is_same_place, path_in_variable
from zotero_fulltext.config.added_folders import read_added
from zotero_fulltext.config.file import read_config, uses_our_keys
from zotero_fulltext.config.settings import Config
from zotero_fulltext.zotero.locate import DATABASE, Installation, find_installation, installations, linked_folder_of

__all__ = [
    "DEFAULT_OUTPUT_VARIABLE",
    "FOLDER_VARIABLES",
    "INDEX_VARIABLE",
    "Config",
    "config_of_index",
    "default_output_root",
    "find_config",
    "load_config",
    "output_root",
    "user_config_path",
    "user_settings_file",
]

CONFIG_VARIABLE = "ZOTERO_PDF_TEXT_CONFIG"
INDEX_VARIABLE = "ZOTERO_FULLTEXT_DB"
FOLDER_VARIABLES = {
    "zotero_data_directory": "CITEPROOF_ZOTERO_FOLDER",
    "linked_attachments": "CITEPROOF_LINKED_FOLDER",
    "output_root": "CITEPROOF_OUTPUT_FOLDER",
}
"""The variable for each folder. They stand in for a config file, for clients whose settings can only be variables."""
DEFAULT_OUTPUT_VARIABLE = "CITEPROOF_DEFAULT_OUTPUT_FOLDER"
"""Replaces only the platform's default, so that a config file which is written later is still found."""


def user_config_path() -> Path:
    """Return where this platform keeps the user's config file, whether or not there is one."""
    return user_settings_file("config.json")


def user_settings_file(name: str) -> Path:
    """Return where this platform keeps one of the user's files of settings, whether or not it is there."""
    return _outside_app_data(platformdirs.user_config_path("citeproof", appauthor=False) / name)


def default_output_root() -> Path:
    """Return the output folder that is used without a config file."""
    named = _folders_in_variables().get("output_root") or path_in_variable(DEFAULT_OUTPUT_VARIABLE)
    if named:
        return named
    return _outside_app_data(platformdirs.user_data_path("citeproof", appauthor=False) / "library")


def _outside_app_data(usual: Path) -> Path:
    """Return the platform's usual place, but on Windows one in the home folder, unless only the usual one exists.

    What a child of Claude Desktop makes in AppData goes to that app's private store, which a terminal does not see.
    """
    if sys.platform != "win32":
        return usual
    in_home = Path.home() / ".citeproof" / usual.name
    return usual if os.path.exists(usual) and not os.path.exists(in_home) else in_home


def _folders_in_variables() -> dict[str, Path]:
    """Return the folders that the environment names, by their config keys."""
    folders = {}
    for key, variable in FOLDER_VARIABLES.items():
        folder = path_in_variable(variable)
        if folder:
            folders[key] = folder
    return folders


def find_config(explicit: Path | None = None) -> Path | None:
    """Return the config file to use, or None if there is none or variables name the folders."""
    named = explicit if explicit else os.environ.get(CONFIG_VARIABLE)
    if named:
        return expanded(named)
    if _folders_in_variables():
        return None
    for name in (f"config.{platform.node()}.json", "config.json"):
        local = Path(name).absolute()
        # Clients start servers in arbitrary folders, so another program's `config.json` is passed over.
        if uses_our_keys(local):
            return local
    users_own = user_config_path()
    return users_own if os.path.isfile(users_own) else None


def load_config(explicit: Path | None = None, *, check_zotero: bool = True, folders: Sequence[Path] = ()) -> Config:
    """Return the settings for converting, with the `folders` that are being added and those that were before.

    Without `check_zotero`, its database need not be there.
    """
    path = find_config(explicit)
    config = read_config(path) if path else _discover_config()
    all_folders = tuple(dict.fromkeys([*config.folders, *read_added(config.output_root), *folders]))
    config = config.model_copy(update={"folders": all_folders})
    origin = f"in {path}" if path else "as it is set"
    _check_folders(config, folders)
    data = config.zotero_data_directory
    if data is None:
        if not all_folders:
            raise _no_source(path)
        return config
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
    if config.linked_attachments:
        return config
    return config.model_copy(update={"linked_attachments": linked_folder_of(data)})


def _check_folders(config: Config, added: Sequence[Path]) -> None:
    for folder in added:
        if not os.path.isdir(folder):
            raise UserError("config_unavailable", f"{folder} is no folder. Give the folder that holds the papers.")
    for folder in config.folders:
        if Path(os.path.realpath(folder)).is_relative_to(os.path.realpath(config.output_root)):
            raise UserError(
                "config_unavailable",
                f"The folder {folder} is output_root or lies inside it. Choose another output_root, which may be a new "
                "folder inside this one.",
            )
        if config.zotero_data_directory and is_same_place(folder, config.zotero_data_directory):
            message = f"The folder {folder} is Zotero's own, whose files are indexed already. Leave it out."
            raise UserError("config_unavailable", message)


def _no_source(config_file: Path | None) -> UserError:
    if config_file:
        return UserError(
            "config_unavailable",
            f"The config file {config_file} cannot be used: The key zotero_data_directory is missing; add it, or "
            "list plain folders under folders.",
        )
    tried = ", ".join(dict.fromkeys(str(place.data_directory) for place in installations()))
    return UserError(
        "config_required",
        f"No Zotero library was found: there is no {DATABASE} in {tried}. Name its folder in {user_config_path()} "
        'or in a file given with --config: {"zotero_data_directory": "...", "output_root": "..."} '
        "Or index a plain folder with `zotero-fulltext convert-new --folder DIR`.",
    )


def output_root(config: Path | None = None, database: Path | None = None) -> Path:
    """Return the output folder for a reader, which needs no Zotero. Arguments outrank the environment."""
    if database:
        root = _output_root_of(expanded(database))
        if config and not is_same_place(root, output_root(config)):
            raise UserError(
                "database_config_mismatch", "--db is not the index of the --config file. Give only one of them."
            )
        return root
    named_index = os.environ.get(INDEX_VARIABLE)
    if named_index and not config:
        return _output_root_of(expanded(named_index))
    path = find_config(config)
    return read_config(path).output_root if path else default_output_root()


def _output_root_of(place: Path) -> Path:
    """Return the output folder, given that folder itself, its `index` folder, or a file in that."""
    if os.path.isdir(place / "index"):
        return place
    if os.path.isdir(place):
        return place.parent
    return place.parent.parent


def config_of_index(root: Path, explicit: Path | None) -> Config:
    """Return the settings by which this output folder is made. Its refusals reach MCP clients, so they hold no path."""
    try:
        config = load_config(explicit, check_zotero=False)
    except UserError as error:
        raise UserError(
            error.code,
            "No usable config names this index's library. Give one with --config; "
            "`zotero-fulltext check-setup` says more.",
        ) from error
    if not is_same_place(config.output_root, root):
        raise UserError("config_required", "The config is for another index. Give this one's with --config.")
    if config.zotero_data_directory and not os.path.isdir(config.zotero_data_directory):
        raise UserError(
            "config_unavailable",
            "The config's zotero_data_directory is not on this machine. Run `zotero-fulltext check-setup`.",
        )
    return config


def _discover_config() -> Config:
    """Return the settings without a config file: from variables, and otherwise from Zotero and the platform."""
    named = _folders_in_variables()
    data = named.get("zotero_data_directory")
    zotero = Installation(data, None) if data else find_installation()
    if zotero is None:
        return Config(output_root=default_output_root())
    return Config(
        zotero_data_directory=zotero.data_directory,
        linked_attachments=named.get("linked_attachments", zotero.linked_attachments),
        output_root=default_output_root(),
    )
