"""Find Zotero's program, and start it unless it is running."""

import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from citeproof_shared.errors import UserError
from citeproof_shared.files import expanded
from zotero_fulltext.live.client import Client, Unanswered, Unavailable

_PROCESS_NAMES = ("zotero", "zotero.exe", "zotero-bin")
_WINDOWS_FOLDER_VARIABLES = ("ProgramFiles", "ProgramW6432", "ProgramFiles(x86)", "LOCALAPPDATA")
_INSIDE_MACOS_APP = "Contents/MacOS/zotero"
_INSIDE_FLATPAK = "exports/bin/org.zotero.Zotero"
_PING_SECONDS = 3
_POLL_SECONDS = 0.25
_NOT_ANSWERING = (
    "Zotero runs, but does not answer yet. Wait, close any dialog in it, and check that "
    "extensions.zotero.httpServer.enabled is true and its port is free."
)


@dataclass(frozen=True)
class ZoteroStatus:
    """Whether Zotero runs and answers, and what to do if not."""

    running: bool
    launched: bool
    connector_ok: bool
    zotero_exe: Path | None
    troubleshooting: list[str]


def usual_places(platform: str = sys.platform) -> list[Path]:
    """Return where Zotero's installers put its program on this platform."""
    home = Path.home()
    if platform == "win32":
        folders = [os.environ.get(variable) for variable in _WINDOWS_FOLDER_VARIABLES]
        return [Path(folder, "Zotero", "zotero.exe") for folder in folders if folder]
    if platform == "darwin":
        return [folder / "Applications/Zotero.app" / _INSIDE_MACOS_APP for folder in (Path("/"), home)]
    return [
        Path("/usr/lib/zotero/zotero"),
        Path("/opt/zotero/zotero"),
        home / "Zotero_linux-x86_64/zotero",
        Path("/snap/bin/zotero-snap"),
        Path("/var/lib/flatpak", _INSIDE_FLATPAK),
        home / ".local/share/flatpak" / _INSIDE_FLATPAK,
    ]


def find_program(given: Path | None) -> Path | None:
    """Return the given program once it is checked, or else the first that is on the PATH or in a usual place."""
    if given is None:
        return _installed_program()
    path = expanded(given)
    if path.suffix == ".app":
        path /= _INSIDE_MACOS_APP
    if not (os.path.isfile(path) and os.access(path, os.X_OK)):
        raise UserError("invalid_zotero_exe", f"{path} is not a program. Give --zotero-exe the path of Zotero's.")
    return path


def ensure_zotero(client: Client, given: Path | None, seconds: float, *, launch: bool) -> ZoteroStatus:
    """Report whether Zotero runs. With `launch`, first start it if need be, and wait for it to answer."""
    program = find_program(given)
    answers = _answers(client)
    started = None
    if launch and not answers:
        was_running = _has_process()
        if program and not was_running:
            started = _start(program)
        if was_running or started:
            answers = _wait_for_answer(client, started, seconds)
    is_starting = started is not None and started.poll() is None
    is_running = answers or is_starting or _has_process()
    advice = []
    if not is_running:
        if not program:
            advice.append("Zotero's program was not found. Start Zotero yourself, or give --zotero-exe.")
        if not launch:
            advice.append("Zotero is not running. Start it, or leave out --no-launch.")
        if started:
            advice.append("Zotero ended as soon as it was started. Start it yourself to see why.")
    elif not answers:
        advice.append(_NOT_ANSWERING)
    return ZoteroStatus(is_running, started is not None, answers, program, advice)


def _installed_program() -> Path | None:
    for place in ["zotero", *usual_places()]:
        if found := shutil.which(str(place)):
            return Path(found)
    return None


def _answers(client: Client) -> bool:
    try:
        return client.send("GET", "/connector/ping", seconds=_PING_SECONDS).is_success
    except (Unavailable, Unanswered):
        return False


def _wait_for_answer(client: Client, started: "subprocess.Popen[bytes] | None", seconds: float) -> bool:
    """Return whether Zotero answers within this time."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        # Only a failure ends the wait. A launcher that exits with 0 may have handed over to Zotero itself.
        if started and started.poll():
            return False
        time.sleep(_POLL_SECONDS)
        if _answers(client):
            return True
    return False


def _has_process() -> bool:
    for process in psutil.process_iter(["name", "status"]):
        name = process.info["name"] or ""
        if name.lower() in _PROCESS_NAMES and process.info["status"] != psutil.STATUS_ZOMBIE:
            return True
    return False


def _start(program: Path) -> "subprocess.Popen[bytes]":
    """Start Zotero so that it outlives this command, and holds none of its streams open."""
    try:
        return subprocess.Popen(
            [program],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
    except OSError as error:
        raise UserError("invalid_zotero_exe", f"{program} cannot be started ({error.strerror}). Check it.") from error
