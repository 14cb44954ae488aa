"""Output on Windows, where a pipe has a code page. Here that code page is forced."""

import os
import subprocess
import sys

from harness import Library
from zotero_fulltext.subprocesses import SubprocessRunner

NAME = "Zoë 文库"
WITH_CODE_PAGE = """
import sys
for stream in (sys.stdout, sys.stderr):
    stream.reconfigure(encoding="cp1252")
from zotero_fulltext.cli import main
main()
"""


def piped(*arguments):
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONIOENCODING"}
    command = [sys.executable, "-c", WITH_CODE_PAGE, *arguments]
    return subprocess.run(command, env=variables, capture_output=True, encoding="utf-8", check=False)


def test_a_registration_and_a_refusal_keep_every_letter_of_a_folder(tmp_path):
    library = Library(tmp_path / NAME)
    printed = piped("install-mcp", "--config", library.config).stdout
    assert [NAME in line for line in printed.splitlines() if line.startswith("claude mcp add")] == [True, True]
    assert NAME in piped("install-mcp", "--config", library.config.with_name("absent.json")).stderr


def test_a_worker_that_prints_a_name_does_not_fail(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    runner = SubprocessRunner()
    try:
        assert runner.call(60, print, NAME) is None
    finally:
        runner.close()
