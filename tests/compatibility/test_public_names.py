"""Every import path, name and parameter of a release keeps working."""

import importlib
import json
import pickle
import subprocess
import sys
from dataclasses import dataclass

import pytest

import public_names
from harness import ROOT

RECORDS = sorted((ROOT / "tests" / "released").glob("*-names.json"))


@pytest.mark.parametrize("record", RECORDS, ids=lambda path: path.stem)
def test_every_released_name_is_importable_and_takes_its_arguments(record):
    released = json.loads(record.read_bytes())
    broken = []
    for path, names in released.items():
        module = importlib.import_module(path)
        for name, described in names.items():
            if f"{path}.{name}" in released:
                continue  # Importing the module `citeproof.cli.demo` hides the function of that name.
            if hasattr(module, name):
                broken += [f"{path}.{name} {text}" for text in public_names.breaks(described, getattr(module, name))]
            else:
                broken.append(f"{path}.{name} is gone")
    assert len(released) > 200
    assert broken == []


@pytest.mark.parametrize("record", RECORDS, ids=lambda path: path.stem)
@pytest.mark.parametrize("statement", ["from {package} import {module} as found", "import {package}.{module} as found"])
def test_every_released_module_is_importable_in_a_new_process_by_either_statement(record, statement):
    script = []
    released = json.loads(record.read_bytes())
    for path in released:
        package, _, module = path.rpartition(".")
        if package and module not in released[package]:  # `citeproof.cli.demo` is also a function.
            script.append(statement.format(package=package, module=module))
            script.append(f"assert found is __import__('importlib').import_module('{path}'), '{path}'")
    done = subprocess.run([sys.executable, "-"], input="\n".join(script), capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")


def test_an_old_name_is_the_very_object_and_survives_a_star_import_and_a_pickle():
    found = {}
    exec("from zotero_fulltext.sync import *; from citeproof.store.history import *", found)
    assert found["convert_new"] is importlib.import_module("zotero_fulltext.sync.run").convert_new
    assert pickle.loads(b"cciteproof.store.history\nBreach\n.") is found["IntegrityViolation"] is found["Breach"]


def ours(thing):
    thing.__module__ = "citeproof.example"
    return thing


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        (lambda text, limit=1, added=2, *, exact=False: None, []),
        (lambda text, limit=1, *, strict=False: None, ["has lost its parameter exact"]),
        (lambda text, limit, *, exact=False: None, ["now requires limit"]),
        (lambda text, *, limit=1, exact=False: None, ["no longer begins with text, limit"]),
    ],
)
def test_the_check_notices_a_changed_signature(later, expected):
    released = public_names.describe(ours(lambda text, limit=1, *, exact=False: None))
    assert public_names.breaks(released, ours(later)) == expected


def test_the_check_notices_a_lost_member():
    class Released:
        def __init__(self):
            self.count = 0

        def add(self):
            self.count += 1

    @dataclass
    class Later:
        total: int = 0

    found = public_names.breaks(public_names.describe(ours(Released)), ours(Later))
    assert found == ["has lost its member count", "has lost its member add"]
