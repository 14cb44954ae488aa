"""Run one of this checkout's programs, first installing it in `.venv` if need be.

python bootstrap.py citeproof demo
python bootstrap.py pytest
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
EXTRAS = {"pytest": "[test]", "ruff": "[lint]", "mypy": "[lint]", "lint-imports": "[lint]"}
OLDEST_PYTHON = (3, 11)
NEWEST_PYTHON = (3, 14)
"""onnxruntime and PyStemmer have no builds for a newer one."""
WHAT_WORKS = (
    "CiteProof needs Python 3.11 to 3.14, on Linux, a Mac with Apple silicon or x64 Windows. "
    "Its PDF library has no build for Intel Macs or for the ARM version of Python on Windows."
)


def install(extra: str) -> None:
    """Installing again is needed only when the requirements change or the checkout moves."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    receipt = ENVIRONMENT / "installed.txt"
    done = receipt.read_text(encoding="ascii").split() if receipt.exists() else []
    if wanted + extra in done:
        return
    print(f"Installing CiteProof{extra} in {ENVIRONMENT} (once; it takes a minute or two)...", file=sys.stderr)
    steps = [[str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet", "--editable", f".{extra}"]]
    if wanted not in done:
        done = [wanted]
        steps.insert(0, [sys.executable, "-m", "venv", "--clear", str(ENVIRONMENT)])
    for step in steps:
        if subprocess.call(step, cwd=ROOT, stdout=sys.stderr):
            sys.exit(f"This failed; the reason is above: {' '.join(step)}\n{WHAT_WORKS}")
    make_paths_relative(ENVIRONMENT)
    receipt.write_text("\n".join([*done, wanted + extra]), encoding="ascii")


def make_paths_relative(environment: Path) -> None:
    """Take the checkout's own path out of the file that points to it.

    That file is UTF-8, but older Pythons on Windows read it in a code page, and then miss a folder with an accent.
    """
    for packages in ("Lib/site-packages", "lib/python*/site-packages"):
        for file in environment.glob(f"{packages}/*citeproof.pth"):
            folders = file.read_text(encoding="utf-8").splitlines()
            relative = [os.path.relpath(file.parent / folder, file.parent) for folder in folders]
            file.write_text("\n".join(relative), encoding="utf-8")


def main(arguments: "list[str]") -> int:
    if not OLDEST_PYTHON <= sys.version_info[:2] <= NEWEST_PYTHON:
        sys.exit(f"{WHAT_WORKS}\nRun this with one of those, such as python3.14, or on Windows py -3.14.")
    if not arguments or arguments[0].startswith("-"):
        sys.exit(__doc__)
    program, *rest = arguments
    install(EXTRAS.get(program, ""))
    try:
        return subprocess.call([str(PROGRAMS / program), *rest], cwd=ROOT if program in EXTRAS else None)
    except FileNotFoundError:
        sys.exit(f"There is no program named {program}. Try: citeproof, zotero-fulltext or pytest.")
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
