"""See that Zotero is running."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from citeproof_shared.errors import UserError
from citeproof_shared.files import expanded
from zotero_fulltext.live.client import Client, Unanswered, Unavailable

_PROCESSES = ("zotero", "zotero.exe", "zotero-bin")


@dataclass(frozen=True)
class Presence:
    running: bool
    launched: bool
    connector_ok: bool
    zotero_exe: Path | None
    troubleshooting: list[str]


def usual_places(platform: str = sys.platform) -> list[Path]:
    home = Path.home()
    if platform == "win32":
        folders = map(os.environ.get, ("ProgramFiles", "ProgramW6432", "ProgramFiles(x86)", "LOCALAPPDATA"))
        return [Path(folder, "Zotero", "zotero.exe") for folder in folders if folder]
    if platform == "darwin":
        return [folder / "Applications/Zotero.app/Contents/MacOS/zotero" for folder in (Path("/"), home)]
    flatpaks = (Path("/var/lib/flatpak"), home / ".local/share/flatpak")
    return [
        *(Path(folder, "zotero") for folder in ("/usr/lib/zotero", "/opt/zotero", home / "Zotero_linux-x86_64")),
        Path("/snap/bin/zotero-snap"),
        *(folder / "exports/bin/org.zotero.Zotero" for folder in flatpaks),
    ]


def find_program(given: Path | None) -> Path | None:
    if given is None:
        return next(map(Path, filter(None, map(shutil.which, ["zotero", *map(str, usual_places())]))), None)
    path = expanded(given)
    path = path / "Contents/MacOS/zotero" if path.suffix == ".app" else path
    if not (os.path.isfile(path) and os.access(path, os.X_OK)):
        raise UserError("invalid_zotero_exe", f"{path} is not a program. Give --zotero-exe the path of Zotero's.")
    return path


def ensure_zotero(client: Client, given: Path | None, seconds: float, *, launch: bool) -> Presence:
    program, answers = find_program(given), _answers(client)
    is_running = answers or _has_process()
    started = _start(program) if launch and program and not is_running else None
    deadline = time.monotonic() + (seconds if launch and (is_running or started) else 0)
    while not answers and time.monotonic() < deadline and not (started and started.poll()):
        time.sleep(0.25)
        answers = _answers(client)
    is_running = answers or _has_process() or bool(started and started.poll() is None)
    troubles = {
        "Zotero's program was not found. Start Zotero yourself, or give --zotero-exe.": not (is_running or program),
        "Zotero is not running. Start it, or leave out --no-launch.": not (is_running or launch),
        "Zotero ended as soon as it was started. Start it yourself to see why.": started and not is_running,
        "Zotero runs, but does not answer yet. Wait, close any dialog in it, and check that "
        "extensions.zotero.httpServer.enabled is true and its port is free.": is_running and not answers,
    }
    return Presence(is_running, started is not None, answers, program, [text for text in troubles if troubles[text]])


def _answers(client: Client) -> bool:
    with suppress(Unavailable, Unanswered):
        return client.send("GET", "/connector/ping", seconds=3).is_success
    return False


def _has_process() -> bool:
    processes = (process.info for process in psutil.process_iter(["name", "status"]))
    return any((one["name"] or "").lower() in _PROCESSES and one["status"] != psutil.STATUS_ZOMBIE for one in processes)


def _start(program: Path) -> "subprocess.Popen[bytes]":
    """It outlives this command, and holds none of its streams open."""
    nowhere, detached = subprocess.DEVNULL, getattr(subprocess, "DETACHED_PROCESS", 0)
    try:
        return subprocess.Popen(
            [program], stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True, creationflags=detached
        )
    except OSError as error:
        raise UserError("invalid_zotero_exe", f"{program} cannot be started ({error.strerror}). Check it.") from error
