"""Find Zotero's data directory and linked-files folder from its own preferences."""

import configparser
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from citeproof_shared.files import is_same_place

DATABASE = "zotero.sqlite"
# Such as `user_pref("extensions.zotero.useDataDir", true);`.
_PREFERENCE = re.compile(r'^user_pref\("extensions\.zotero\.(\w+)",\s*(.*)\);\s*$', re.MULTILINE)


@dataclass(frozen=True)
class Installation:
    """The folders of one Zotero profile."""

    data_directory: Path
    linked_attachments: Path | None


def installations() -> list[Installation]:
    """Return every place that may hold a library, likeliest first. The folders need not exist."""
    home = Path.home()
    snap = home / "snap/zotero-snap/common"
    flatpak = home / ".var/app/org.zotero.Zotero"
    app_data = os.environ.get("APPDATA")
    roaming = Path(app_data) if app_data else home / "AppData/Roaming"
    defaults_by_profile_folder = {
        roaming / "Zotero/Zotero": [home / "Zotero"],
        home / "Library/Application Support/Zotero": [home / "Zotero"],
        home / ".zotero/zotero": [home / "Zotero", flatpak / "Zotero"],
        snap / ".zotero/zotero": [snap / "Zotero", home / "Zotero"],
        flatpak / ".zotero/zotero": [home / "Zotero", flatpak / "Zotero"],
    }
    found = []
    for folder, defaults in defaults_by_profile_folder.items():
        preferences = _read_preferences(folder)
        if preferences is not None:
            found += _installations_of(preferences, defaults)
    if found:
        return found
    return [Installation(folder / "Zotero", None) for folder in (home, snap, flatpak)]


def find_installation() -> Installation | None:
    """Return the likeliest place that does hold a library."""
    for installation in installations():
        if os.path.isfile(installation.data_directory / DATABASE):
            return installation
    return None


def linked_folder_of(data_directory: Path) -> Path | None:
    """Return the linked-files folder of the profile that uses this data directory."""
    for installation in installations():
        if is_same_place(installation.data_directory, data_directory):
            return installation.linked_attachments
    return None


def _installations_of(preferences: dict[str, object], default_directories: list[Path]) -> list[Installation]:
    base = preferences.get("baseAttachmentPath")
    linked = Path(str(base)) if base else None
    chosen = preferences.get("dataDir")
    # A library that was moved often leaves an old copy in the default place, which must not stand in for it.
    if chosen and preferences.get("useDataDir") is True:
        return [Installation(Path(str(chosen)), linked)]
    return [Installation(directory, linked) for directory in default_directories]


def _read_preferences(profile_folder: Path) -> dict[str, object] | None:
    """Return Zotero's own preferences in the default profile, or else the first; None if they cannot be read."""
    profiles = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        profiles.read_string((profile_folder / "profiles.ini").read_text(encoding="utf-8-sig", errors="replace"))
        listed = [profiles[name] for name in profiles.sections() if "Path" in profiles[name]]
        if not listed:
            return None
        defaults = [profile for profile in listed if profile.get("Default") == "1"]
        profile = defaults[0] if defaults else listed[0]
        # Joining an absolute path (IsRelative=0) discards the folder before it.
        text = (profile_folder / profile["Path"] / "prefs.js").read_text(encoding="utf-8", errors="replace")
    except (OSError, configparser.Error):
        return None
    preferences = {}
    for name, value in _PREFERENCE.findall(text):
        try:
            preferences[name] = json.loads(value)
        except ValueError:
            continue
    return preferences
