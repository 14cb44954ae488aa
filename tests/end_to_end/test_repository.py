"""The bug report and the guide agree, and no tracked file holds anything personal."""

import io
import re
import subprocess
import zipfile

import pytest

from harness import ROOT, serving

PLACEHOLDERS = "you|me|name|user|someone|ann"
PERSONAL = {
    "a home folder": rf"(?i)(?:/home/|/Users/|\\Users\\+|(?<![\w.])/root/)(?!(?:{PLACEHOLDERS})\b)[a-z.][\w.-]+",
    "an address": r"(?i)(?<![:/\w])[\w.+-]+@(?![\w.-]*\b(?:example|invalid|test)\b)[a-z][\w-]+(?:\.[a-z]{2,})+\b",
    "a credential": r"\b(?:gh[pousr]_\w{30}|github_pat_\w{30}|sk-[\w-]{30}|AKIA[A-Z0-9]{16}|xox[abp]-\w{9}|npm_\w{36}"
    r"|pypi-Ag[\w-]{30}|hf_[A-Za-z]{30})|-----BEGIN [A-Z ]*PRIVATE KEY",
}


def personal(data):
    if zipfile.is_zipfile(io.BytesIO(data)):
        archive = zipfile.ZipFile(io.BytesIO(data))
        return [finding for name in archive.namelist() for finding in personal(archive.read(name))]
    text = data.decode("utf-8", "replace")
    return [(kind, found[0]) for kind, pattern in PERSONAL.items() for found in re.finditer(pattern, text)]


@pytest.mark.parametrize(
    "parts", [("/home", "/gnome/x"), ("C:\\Users", "\\Gnome"), ("gnome@", "garden.org"), ("ghp_", "a" * 36)]
)
def test_the_scan_finds_each_kind(parts):
    assert len(personal("".join(parts).encode())) == 1


def test_no_tracked_file_holds_a_home_folder_an_address_or_a_credential():
    listed = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, capture_output=True, text=True, check=False)
    if listed.returncode:
        pytest.skip("this is no git checkout")
    files = [ROOT / name for name in listed.stdout.split("\0") if (ROOT / name).is_file()]
    assert len(files) > 100
    assert {path.name: found for path in files if (found := personal(path.read_bytes()))} == {}


def test_the_guide_asks_for_what_the_bug_report_does():
    template = (ROOT / ".github" / "ISSUE_TEMPLATE" / "bug_report.yml").read_text("utf-8")
    with serving("zotero-fulltext-mcp") as server:
        guide = server.call("guide", topic="reporting")["text"]
    headings = re.findall("label: (.+)", template)
    assert [heading for heading in headings if heading in guide] == headings != []
    assert all("Leave out paper text, titles, queries and paths" in text for text in (template, guide))
