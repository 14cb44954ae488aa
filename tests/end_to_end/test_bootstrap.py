"""What `bootstrap.py` and the packages ask of a Python. Nothing is installed."""

import importlib.util
import site
import sys

import pytest

from harness import ROOT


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
