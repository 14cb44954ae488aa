"""What `bootstrap.py` and the packages ask of a Python. Nothing is installed."""

import importlib.util
import os
import shutil
import site
import subprocess
import sys
import tomllib
from types import SimpleNamespace

import pytest

from harness import ROOT
from stand_ins import needs_node


@pytest.fixture
def bootstrap():
    spec = importlib.util.spec_from_file_location("bootstrap", ROOT / "bootstrap.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.mark.parametrize("packages", ["Lib/site-packages", "lib/python3.11/site-packages"])
def test_a_checkout_with_an_accent_is_found_in_any_code_page(bootstrap, tmp_path, monkeypatch, packages):
    checkout = tmp_path / "Zoë"
    pointer = checkout / ".venv" / packages / "_citeproof.pth"
    pointer.parent.mkdir(parents=True)
    (checkout / "shared").mkdir()
    pointer.write_text(f"{checkout}\n{checkout / 'shared'}", "utf-8")
    for _ in range(2):
        bootstrap.make_paths_relative(checkout / ".venv")
    assert pointer.read_bytes().isascii()
    monkeypatch.setattr(sys, "path", list(sys.path))
    site.addsitedir(pointer.parent)
    assert sys.path[-2:] == [str(checkout), str(checkout / "shared")]


@pytest.mark.parametrize(("minor", "is_refused"), [(10, True), (11, False), (14, False), (15, True)])
def test_a_python_that_cannot_work_is_told_which_do(bootstrap, minor, is_refused):
    bootstrap.sys = SimpleNamespace(version_info=(3, minor, 2), exit=sys.exit)
    with pytest.raises(SystemExit) as ended:
        bootstrap.main([])
    assert ("Python 3.11 to 3.14" in ended.value.code) is is_refused


@needs_node
@pytest.mark.skipif(os.name == "nt", reason="the stand-in for uv is a shell script")
def test_the_extensions_and_npx_ask_for_the_same_pythons(bootstrap, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "packaging")
    bundles = importlib.import_module("bundles")
    wanted = f">=3.{bootstrap.OLDEST_PYTHON[1]},<3.{bootstrap.NEWEST_PYTHON[1] + 1}"
    wheel = tmp_path / "citeproof-1.0.0-py3-none-any.whl"
    wheel.touch()
    packers = SimpleNamespace(mcpb=lambda *_: None, npm=lambda *_, folder: (folder / "packed.tgz").touch())

    for extension in bundles.extensions(packers, wheel, tmp_path):
        project = tomllib.loads((tmp_path / extension.stem / "pyproject.toml").read_text("utf-8"))
        assert project["project"]["requires-python"] == wanted

    bundles.npx(packers, wheel, tmp_path)
    (tmp_path / "uv").write_text('#!/bin/sh\necho "$@"')
    (tmp_path / "uv").chmod(0o755)
    command = [shutil.which("node"), tmp_path / "npx" / "citeproof-mcp.js"]
    assert f"--python {wanted} " in subprocess.check_output(command, env={"PATH": tmp_path}, text=True)
