"""The manual is complete and current, its links lead somewhere, and its examples work."""

import doctest
import inspect
import re
from functools import cache
from typing import get_args

import pytest
import reference
from interface import commands, fulltext_tools, review_tools
from markdown_it import MarkdownIt

import citeproof
import zotero_fulltext
from citeproof.model.flags import FlagCode
from citeproof.model.proofs import RecheckStatus
from citeproof.store.schema import FORMAT_VERSION
from harness import ROOT, serving
from zotero_fulltext.config import Config

DOCS = ROOT / "docs"
README = ROOT / "README.md"
TOPIC_PAGES = sorted(DOCS.glob("*.md"))
REFERENCE_PAGES = sorted(DOCS.glob("reference/*.md"))
PAGES = [README, ROOT / "CONTRIBUTING.md", *TOPIC_PAGES, *REFERENCE_PAGES]


def read(page):
    return page.read_text(encoding="utf-8")


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(read(page))


def anchor(heading):
    """Return the anchor that GitHub gives a heading."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def anchors(page):
    parsed = tokens(page)
    return [anchor(parsed[index + 1].content) for index, token in enumerate(parsed) if token.type == "heading_open"]


def links(page):
    """Yield the file and the anchor of each link or image that leads into the repository."""
    for block in tokens(page):
        for token in block.children or ():
            address = token.attrs.get("href") or token.attrs.get("src")
            if address and "://" not in address:
                path, _, fragment = address.partition("#")
                yield (page.parent / path).resolve() if path else page, fragment


def reference_entry(name):
    """Return the section of the reference about a tool or a command."""
    (entry,) = re.findall(rf"^## `{name}`\n.*?(?=^#|\Z)", "".join(map(read, REFERENCE_PAGES)), re.DOTALL | re.MULTILINE)
    return entry


def table_keys(page, heading):
    """Return the code in the first column of the tables under a heading."""
    section = read(page).partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    first_cells = re.findall(r"^\| (`.+?`) \|", section, re.MULTILINE)
    return re.findall(r"`(\w+)`", " ".join(first_cells))


def test_the_references_are_what_the_code_says():
    written = {page: read(page) for page in REFERENCE_PAGES}
    assert written == reference.pages(), "Run docs/reference.py."


@pytest.mark.parametrize("program", ["citeproof-mcp", "zotero-fulltext-mcp"])
def test_every_argument_of_a_running_server_is_in_the_reference(program):
    with serving(program) as connection:
        tools = connection.tools().values()
    for tool in tools:
        entry = reference_entry(tool.name)
        assert [name for name in tool.input_schema["properties"] if f"| `{name}` |" not in entry] == []


def test_every_option_is_in_the_manual():
    about_all_commands = read(DOCS / "reference" / "commands.md").partition("\n## ")[0]
    # What only an earlier program's users type is hidden from the help, and listed for them in one place.
    about_hidden = read(DOCS / "upkeep.md").partition("## Coming from")[2]
    for name, command in commands().items():
        if command.hidden:
            assert f"`{command.name}`" in about_hidden
            continue
        for parameter in command.params:
            text = about_hidden if parameter.hidden else about_all_commands + reference_entry(name)
            options = [option for option in parameter.opts if option.startswith("-")]
            assert [option for option in options if not re.search(f"`{option}[` ]", text)] == [], name


def test_every_config_key_is_in_the_manual():
    assert [key for key in Config.model_fields if f"`{key}`" not in read(DOCS / "configuration.md")] == []


def test_a_topic_page_explains_each_tool_and_command_and_links_to_its_reference():
    linked = {fragment for page in TOPIC_PAGES for target, fragment in links(page) if target in REFERENCE_PAGES}
    names = [tool.name for tool in fulltext_tools() + review_tools()]
    names += [name for name, command in commands().items() if not command.hidden]
    assert [name for name in names if anchor(name) not in linked] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_leads_to_a_file_and_a_heading(page):
    for target, fragment in links(page):
        assert target.exists()
        if fragment:
            assert fragment in anchors(target), target.name


def test_the_readme_lists_every_page_and_no_two_have_one_name():
    listed = {target for target, _ in links(README)}
    assert [page.name for page in PAGES if page not in {README, *listed}] == []
    assert len({page.name for page in PAGES}) == len({anchors(page)[0] for page in PAGES}) == len(PAGES)


def test_the_files_that_contributors_are_sent_to_exist():
    paths = re.findall(
        r"`((?:citeproof|zotero_fulltext|tests|docs|benchmarks)/[\w./]*)`", read(ROOT / "CONTRIBUTING.md")
    )
    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_every_flag_and_status_is_in_its_table():
    assert table_keys(DOCS / "flags.md", "Codes") == list(get_args(FlagCode))
    assert set(table_keys(DOCS / "report.md", "citeproof verify")) == {*get_args(RecheckStatus), "no_quote"}


def test_the_version_of_review_files_is_current():
    assert f"{FORMAT_VERSION} for review files" in read(DOCS / "formats.md")


def test_every_method_that_is_no_tool_is_on_the_python_page():
    tool_names = {tool.name for tool in fulltext_tools() + review_tools()}
    methods = []
    for owner in (citeproof.Reviews, citeproof.Review, zotero_fulltext.Library):
        for name, _ in inspect.getmembers(owner, inspect.isfunction):
            if not name.startswith("_") and name not in tool_names:
                methods.append(f"{owner.__name__}.{name}")
    assert "Review.import_files" in methods
    assert [method for method in methods if f"`{method}`" not in read(DOCS / "python-api.md")] == []


def test_the_python_examples_print_what_the_page_shows(home):
    page = DOCS / "python-api.md"
    session = "\n".join(token.content for token in tokens(page) if token.type == "fence")
    examples = doctest.DocTestParser().get_doctest(session, {}, page.name, str(page), 0)
    differences = []
    result = doctest.DocTestRunner(verbose=False).run(examples, out=differences.append)
    assert not result.failed, "".join(differences)
    assert result.attempted == read(page).count(">>> ") > 0
    assert "data:image/png" in read(home / "report.html")
