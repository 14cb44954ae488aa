"""Finding and reading the config, and finding Zotero without one."""

import json
import os
import platform
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from citeproof_shared.errors import UserError
from harness import ROOT, run, serving
from zotero_fulltext.config import default_output_root, find_config, load_config, output_root, user_config_path
from zotero_fulltext.config.file import read_config
from zotero_fulltext.live.api_keys import _key_file
from zotero_fulltext.zotero.locate import Installation, find_installation

GOOD = '{"zotero_data_directory": "~/Zotéro", "output_root": "out"}'


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def test_the_lookup_order(home, monkeypatch):
    write(home / "config.json", '{"compilerOptions": {"output_root": 1}}')
    assert find_config() is None
    for path in (user_config_path(), home / "config.json", home / f"config.{platform.node()}.json"):
        assert write(path, GOOD) == find_config()
    monkeypatch.setenv("ZOTERO_PDF_TEXT_CONFIG", "~/named.json")
    assert find_config() == home / "named.json"
    assert find_config(Path("given.json")) == home / "given.json"


def test_a_broken_config_of_ours_is_not_passed_over(home):
    assert write(home / "config.json", GOOD[:-1]) == find_config()


def test_readers_find_the_output_folder(home, monkeypatch):
    assert output_root() == default_output_root()
    config = write(home / "config.json", GOOD)
    assert output_root() == home / "out"
    monkeypatch.setenv("ZOTERO_FULLTEXT_DB", str(home / "other/index/zotero_text_index.sqlite"))
    assert (output_root(), output_root(config)) == (home / "other", home / "out")
    with pytest.raises(UserError, match="database_config_mismatch"):
        output_root(config, home / "other/index/any.sqlite")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_encodings_tilde_and_relative_paths(home, tmp_path, encoding):
    config = read_config(write(tmp_path / "config.json", GOOD.encode(encoding)))
    assert (config.zotero_data_directory, config.output_root) == (home / "Zotéro", tmp_path / "out")


@pytest.mark.parametrize("typed", [r"C:\Users\you\Zotero", r"D:\temp\new", "C:\\Zotero\\", r"\\server\share\refs"])
def test_windows_paths_with_single_backslashes(tmp_path, typed):
    path = write(tmp_path / "config.json", GOOD.replace("~/Zotéro", typed))
    if os.name == "nt":
        assert read_config(path).zotero_data_directory == Path(typed)
    else:
        with pytest.raises(UserError, match="zotero_data_directory is the Windows path") as refusal:
            read_config(path)
        assert typed in refusal.value.message


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (GOOD.replace("output_root", "output_rot"), "'output_rot' is unknown; did you mean output_root?"),
        ('{"output_root": "out"}', "zotero_data_directory is missing"),
        (GOOD.replace('"out"', "7"), "output_root must be"),
        (GOOD.replace('"out"', '"a\\tb"'), "backslash"),
        (GOOD.replace('"out"', '"a\\Users"'), "backslash"),
        (GOOD[:-1] + ', "early_pages": "many"}', "early_pages is wrong"),
        (GOOD[:-1] + ', "image_ocr": {"prot": 1}}', "image_ocr.prot"),
        (GOOD[:-1] + ', "output_root": "again"}', "output_root is given twice"),
        (GOOD[:-1] + ",\n}", "comma after the last entry"),
        ("// mine\n" + GOOD, "Remove the comment"),
        (GOOD.replace('"out"', "“out”"), "straight double quotes"),
        (GOOD.replace('"out"', '"$NOT_SET_ANYWHERE/out"'), "not known here"),
        (GOOD[:-1] + ', "early_pages": true}', "early_pages is wrong"),
        ("[]", "one object"),
    ],
)
def test_a_wrong_config_names_its_fault(tmp_path, content, advice):
    with pytest.raises(UserError) as refusal:
        load_config(write(tmp_path / "config.json", content), check_zotero=False)
    assert advice in refusal.value.message


def test_the_example_config_is_valid(home):
    assert read_config(ROOT / "config.example.json").zotero_data_directory == home / "Zotero"


def test_output_inside_zoteros_folder_is_refused(library):
    library.configure(output_root="zotero/converted")
    with pytest.raises(UserError, match="never writes"):
        load_config(library.config)


def write_profile(folder, **preferences):
    write(folder / "profiles.ini", "[Profile0]\nPath=old\nIsRelative=1\n\n[Profile1]\nPath=P/b.default\nDefault=1\n")
    lines = (f'user_pref("extensions.zotero.{name}", {json.dumps(value)});\r\n' for name, value in preferences.items())
    write(folder / "P/b.default/prefs.js", "".join(lines))


@pytest.mark.parametrize(
    "profiles",
    [
        "AppData/Roaming/Zotero/Zotero",
        "Library/Application Support/Zotero",
        ".zotero/zotero",
        "snap/zotero-snap/common/.zotero/zotero",
        ".var/app/org.zotero.Zotero/.zotero/zotero",
    ],
)
def test_zoteros_preferences_are_followed(home, profiles):
    default = write(home / "Zotero" / "zotero.sqlite", "").parent
    moved = write(home / "Möved" / "zotero.sqlite", "").parent
    write_profile(home / profiles, dataDir=str(moved), useDataDir=True, baseAttachmentPath=str(home / "Papers"))
    assert find_installation() == Installation(moved, home / "Papers")
    shutil.rmtree(moved)
    assert find_installation() is None
    write_profile(home / profiles, dataDir=str(moved), useDataDir=False)
    assert find_installation() == Installation(default, None)


def test_with_no_config_everything_finds_the_same_library(home, library):
    nothing = run("zotero-fulltext", "convert-new")
    assert nothing.returncode == 2
    assert "No Zotero library was found" in nothing.stderr
    shutil.copytree(library.data_directory, home / "Zotero")
    done = run("zotero-fulltext", "convert-new")
    assert done.returncode == 0
    assert str(home / "Zotero") in done.stderr
    assert str(default_output_root()) in done.stderr
    with serving("zotero-fulltext-mcp") as fulltext, serving("citeproof-mcp") as reviews:
        (hit,) = fulltext.call("search_fulltext", query="hiccups")["results"]
        review_id = reviews.call("review_create", title="T", question="Q")["review_id"]
        row = {
            "paper_ref": hit["doi"],
            "outcome": "O",
            "study_design": "S",
            "quote": "Two dragons set fire to the mint",
        }
        assert reviews.call("evidence_record", review_id=review_id, **row)["source"]["kind"] == "library"
    assert (home / ".citeproof-mcp" / "reviews" / f"{review_id}.db").is_file()


def test_a_folder_in_a_variable_may_name_the_home_folder(library, home, monkeypatch):
    monkeypatch.setenv("CITEPROOF_ZOTERO_FOLDER", f'"{library.data_directory}"')
    monkeypatch.setenv("CITEPROOF_OUTPUT_FOLDER", "${HOME}/text")
    config = load_config()
    assert (config.zotero_data_directory, config.output_root) == (library.data_directory, home / "text")


@pytest.mark.parametrize(
    ("place", "name"),
    [(default_output_root, "library"), (user_config_path, "config.json"), (_key_file, "zotero-key.json")],
)
def test_on_windows_nothing_new_goes_into_app_data_and_what_is_there_is_used(home, monkeypatch, place, name):
    app_data = home / "AppData" / "Local" / "citeproof"
    monkeypatch.setattr("zotero_fulltext.config.sys", SimpleNamespace(platform="win32"))
    for function in ("user_data_path", "user_config_path"):
        monkeypatch.setattr(f"platformdirs.{function}", lambda *_, **__: app_data)
    write(app_data / "another file", "")
    assert place() == home / ".citeproof" / name
    assert write(app_data / name, "") == place()
    assert write(home / ".citeproof" / name, "") == place()
