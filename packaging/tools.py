"""The build's own environment: uv from PyPI and the extension packer from npm."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
_HOME = ROOT / ".build"
_PROGRAMS = _HOME / "python" / ("Scripts" if os.name == "nt" else "bin")
_PACKER = "@anthropic-ai/mcpb"


def run(*command: str | Path, folder: Path = _HOME) -> None:
    """It speaks only if it fails."""
    variables = os.environ | {"PYTHONIOENCODING": "utf-8"}  # pip then writes what uv and Node do.
    done = subprocess.run(
        command, cwd=folder, env=variables, capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}\nThis failed; the reason is above: {' '.join(map(str, command))}")


@dataclass(frozen=True)
class Tools:
    node_package_manager: str

    @classmethod
    def set_up(cls, *, with_node: bool) -> "Tools":
        npm = shutil.which("npm")
        if with_node and not npm:
            sys.exit("The extensions and the npx launcher need Node 18 or newer. Install it, or choose with --only.")
        _HOME.mkdir(exist_ok=True)
        if not shutil.which("uv", path=_PROGRAMS):
            print(f"Setting up the build's tools in {_HOME}...", file=sys.stderr)
            run(sys.executable, "-m", "venv", "--clear", _PROGRAMS.parent)
            run(_PROGRAMS / "python", "-m", "pip", "install", "uv>=0.9")
        if with_node and npm and not (_HOME / "node_modules" / _PACKER).is_dir():
            run(npm, "install", "--prefix", _HOME, "--no-audit", "--no-fund", f"{_PACKER}@2")
        return cls(npm or "")

    def uv(self, *arguments: str | Path) -> None:
        run(_PROGRAMS / "uv", *arguments, "--python", sys.executable)

    def npm(self, *arguments: str | Path, folder: Path = _HOME) -> None:
        run(self.node_package_manager, *arguments, folder=folder)

    def mcpb(self, *arguments: str | Path) -> None:
        run(shutil.which("mcpb", path=_HOME / "node_modules" / ".bin") or "mcpb", *arguments)
