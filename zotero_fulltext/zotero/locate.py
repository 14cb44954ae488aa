"""Find Zotero's data directory and linked-files folder from its own preferences."""

import configparser
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from citeproof_shared.files import is_same_place

DATABASE = "zotero.sqlite"
_PREFERENCE = re.compile(r'^user_pref\("extensions\.zotero\.(\w+)",\s*(.*)\);\s*$', re.MULTILINE)


@dataclass(frozen=True)
class Installation:
    data_directory: Path
    linked_attachments: Path | None


def installations() -> list[Installation]:
    """Every place that may hold a library, likeliest first. The folders need not exist."""
    home = Path.home()
    snap, flatpak = home / "snap/zotero-snap/common", home / ".var/app/org.zotero.Zotero"
    roaming = Path(os.environ.get("APPDATA") or home / "AppData/Roaming")
    defaults_by_profile_folder = {
        roaming / "Zotero/Zotero": [home / "Zotero"],
        home / "Library/Application Support/Zotero": [home / "Zotero"],
        home / ".zotero/zotero": [home / "Zotero", flatpak / "Zotero"],
        snap / ".zotero/zotero": [snap / "Zotero", home / "Zotero"],
        flatpak / ".zotero/zotero": [home / "Zotero", flatpak / "Zotero"],
    }
    found = []
    for folder, defaults in defaults_by_profile_folder.items():
        if (preferences := _preferences(folder)) is None:
            continue
        base, chosen = preferences.get("baseAttachmentPath"), preferences.get("dataDir")
        # A library that was moved often leaves an old copy in the default place, which must not stand in for it.
        directories = [Path(str(chosen))] if chosen and preferences.get("useDataDir") is True else defaults
        found += [Installation(directory, Path(str(base)) if base else None) for directory in directories]
    return found or [Installation(folder / "Zotero", None) for folder in (home, snap, flatpak)]


def find_installation() -> Installation | None:
    return next((found for found in installations() if os.path.isfile(found.data_directory / DATABASE)), None)


def linked_folder_of(data_directory: Path) -> Path | None:
    """The linked-files folder of the profile that uses this data directory."""
    same = (found for found in installations() if is_same_place(found.data_directory, data_directory))
    return next((found.linked_attachments for found in same), None)


def _preferences(profile_folder: Path) -> dict[str, object] | None:
    profiles = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        profiles.read_string((profile_folder / "profiles.ini").read_text(encoding="utf-8-sig", errors="replace"))
        listed = [profiles[name] for name in profiles.sections() if "Path" in profiles[name]]
        profile = next((p for p in listed if p.get("Default") == "1"), listed[0])
        # Joining an absolute path (IsRelative=0) discards the folder before it.
        text = (profile_folder / profile["Path"] / "prefs.js").read_text(encoding="utf-8", errors="replace")
    except (OSError, configparser.Error, IndexError):
        return None
    preferences = {}
    for name, value in _PREFERENCE.findall(text):
        try:
            preferences[name] = json.loads(value)
        except ValueError:
            continue
    return preferences
