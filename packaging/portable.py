"""A folder that runs the review server with nothing outside it but Python, for a sandbox such as Claude Science's."""

import json
import platform
import re
import shutil
import sys
import tomllib
from pathlib import Path

from tools import ROOT, Tools

NAME, RECEIPT = "claude-science", "build.json"
# uv's name for each, and what Python there calls its system and its processor.
PLATFORMS = {
    "windows": ("x86_64-pc-windows-msvc", "win32", "x86_64"),
    "windows-arm": ("aarch64-pc-windows-msvc", "win32", "arm64"),
    "macos": ("aarch64-apple-darwin", "darwin", "arm64"),
    "macos-intel": ("x86_64-apple-darwin", "darwin", "x86_64"),
    "linux": ("x86_64-manylinux_2_28", "linux", "x86_64"),
    "linux-arm": ("aarch64-manylinux_2_28", "linux", "arm64"),
}


def foreign_files(folder: Path) -> list[Path]:
    """Such as reviews that were kept inside it."""
    try:
        own = {RECEIPT, *json.loads((folder / RECEIPT).read_bytes())["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        own = set()
    if folder.is_symlink() or not folder.is_dir():
        return [folder]
    files = (path for path in folder.rglob("*") if not path.is_dir() and path.parent.name != "__pycache__")
    return [path for path in files if path.relative_to(folder).as_posix() not in own and path.name != ".DS_Store"]


def _this_platform() -> str:
    here = sys.platform, "arm64" if platform.machine().lower() in ("arm64", "aarch64") else "x86_64"
    return next((name for name, facts in PLATFORMS.items() if facts[1:] == here), "linux")


def build(tools: Tools, wheel: Path, work: Path, platform_name: str | None, python: str) -> Path:
    folder, platform_name = work / NAME, platform_name or _this_platform()
    target, system, processor = PLATFORMS[platform_name]
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    # uv, unlike pip, judges each requirement's conditions for the target and not for this machine.
    install = "pip", "install", "--target", folder / "lib", "--python-platform", target, "--python-version", python
    tools.uv(
        *install, "--link-mode", "copy", "--only-binary", ":all:", *(n for n in needed if not re.match("pymupdf", n))
    )
    tools.uv(*install, "--link-mode", "copy", "--no-deps", wheel)
    # These name the machine that built it.
    for scripts in ("bin", "Scripts"):
        shutil.rmtree(folder / "lib" / scripts, ignore_errors=True)
    for origin in folder.glob("lib/*.dist-info/direct_url.json"):
        origin.unlink()
    for file in (Path(__file__).with_name("claude_science") / "run.py", ROOT / "LICENSE"):
        shutil.copy(file, folder)
    files = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    facts = {"version": wheel.name.split("-")[1], "platform": platform_name, "system": system, "processor": processor}
    (folder / RECEIPT).write_text(json.dumps(facts | {"python": python, "files": files}, indent=1), "utf-8")
    print(f"{NAME} is for {platform_name} and Python {python}.", file=sys.stderr)
    return folder
