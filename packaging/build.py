"""Build CiteProof's installable files. It needs only Python and Node, and sets up its own tools in `.build`.

python packaging/build.py --out DIR
"""

import argparse
import io
import re
import shutil
import sys
import tempfile
from pathlib import Path

import bundles
import portable
from tools import ROOT, Tools

PRODUCTS = ("wheel", "extensions", "npx", "claude-science")
_OURS = re.compile(
    r"citeproof-[\w.!+]+-py3-none-any\.whl|(?:citeproof|zotero-fulltext)\.mcpb|citeproof-mcp\.tgz|\.DS_Store"
)


def foreign_files(out: Path) -> list[Path]:
    """What this script has not made. Nothing is built while there is any, so that a mistyped folder loses nothing."""
    if not out.is_dir():
        return [out] * out.exists()
    others = [path for path in out.iterdir() if not (path.is_file() and _OURS.fullmatch(path.name))]
    return [
        file for path in others for file in (portable.foreign_files(path) if path.name == portable.NAME else [path])
    ]


def parsed_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, required=True, help="A new folder, or one with only an earlier build.")
    parser.add_argument("--only", choices=PRODUCTS, action="append", help="Build just this. It may be repeated.")
    parser.add_argument("--platform", choices=portable.PLATFORMS, help="For claude-science. Default: this machine's.")
    parser.add_argument("--python-version", metavar="3.N", help="For claude-science. Default: this Python's.")
    arguments = parser.parse_args()
    arguments.python_version = arguments.python_version or "{}.{}".format(*sys.version_info)
    if not (match := re.fullmatch(r"(3\.(\d+))(?:\.\d+)?", arguments.python_version)) or int(match[2]) < 11:
        parser.error("CiteProof needs Python 3.11 or newer. Give --python-version as 3.12 or the like.")
    arguments.python_version, arguments.out = match[1], arguments.out.expanduser().absolute()
    if foreign := foreign_files(arguments.out):
        parser.error(
            f"{arguments.out} holds other files, such as {foreign[0]}. Nothing was changed; choose a new folder."
        )
    return arguments


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # The code page of a Windows pipe may lack a letter of the folder.
    arguments = parsed_arguments()
    wanted = arguments.only or PRODUCTS
    tools = Tools.set_up(with_node=not {"extensions", "npx"}.isdisjoint(wanted))
    with tempfile.TemporaryDirectory() as scratch:
        work, made = Path(scratch), list[Path]()
        tools.uv("build", "--wheel", "--out-dir", work, ROOT)
        (wheel,) = work.glob("*.whl")
        made += [wheel] * ("wheel" in wanted)
        made += bundles.extensions(tools, wheel, work) if "extensions" in wanted else []
        made += [bundles.npx(tools, wheel, work)] if "npx" in wanted else []
        if "claude-science" in wanted:
            made.append(portable.build(tools, wheel, work, arguments.platform, arguments.python_version))
        deliver(made, arguments.out)


def deliver(made: list[Path], out: Path) -> None:
    """Only once everything is built, so that a failure leaves the earlier build."""
    out.mkdir(parents=True, exist_ok=True)
    for path in made:
        for earlier in out.glob("citeproof-*.whl" if path.suffix == ".whl" else path.name):
            shutil.rmtree(earlier) if earlier.is_dir() else earlier.unlink()
        print(shutil.move(path, out / path.name))


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}. Check its permissions, and that no client is running it.")
