"""Search by meaning with the real default model, which is downloaded once."""

import json
import shutil
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest

from harness import Library, command, run, serving, sql, sync
from stand_ins import listening
from zotero_fulltext import Library as Api
from zotero_fulltext import UserError
from zotero_fulltext.config import load_config
from zotero_fulltext.index.vectors import read_vectors

HEART = "Aspirin after myocardial infarction"
LAY_QUESTION = {"query": "Do blood thinners help following a heart attack?", "search_mode": "meaning"}
needs_extra = pytest.mark.skipif(not find_spec("onnxruntime"), reason="the extra `meaning` is not installed")


@pytest.fixture(scope="module")
def enabled(tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("meaning") / "library")
    library.add_paper("HEAR2345", HEART, "It helped.", abstractNote="Antiplatelet therapy in cardiac patients.")
    library.add_paper("STEN2345", "Stents for angina", "Coronary arteries were widened.", date="2001-00-00")
    library.add_paper("OPEN2345", "Report seven", "## Abstract\nMagma and lava flowed from the crater of Etna.")
    library.add_paper("NONE2345", "Warfarin for coronary thrombosis", "Never attached.")
    library.trash("NONE2345")
    done = run("zotero-fulltext", "convert-new", "--meaning", "--config", library.config)
    if "could not be downloaded" in done.stderr or "meaning_dependency_missing" in done.stderr:
        pytest.skip(f"the sentence model cannot be had: {done.stderr.splitlines()[-1]}")
    assert "7 items have a vector, 7 of them new." in done.stdout
    return library


@pytest.fixture
def copy(enabled, tmp_path):
    """A library that a test may change."""
    library = Library(tmp_path / "library")
    shutil.copytree(enabled.config.parent, library.config.parent, dirs_exist_ok=True)
    (library.output / "origin.json").unlink()
    return library


@pytest.fixture(scope="module")
def server(enabled):
    with serving("zotero-fulltext-mcp", "--config", enabled.config) as connection:
        yield connection


def keys(reply):
    return [hit["attachment_key"][:4] for hit in reply["results"]]


def test_lay_words_find_a_paper_and_an_item_without_text(server):
    reply = server.call("search_fulltext", **LAY_QUESTION, limit=2)
    assert keys(reply) == ["HEAR", "STEN"]
    assert (reply["total"], reply["next_offset"]) == (6, 2)
    assert reply["results"][0]["matched_fields"] == ["meaning", "text"]
    assert "It helped." in server.read(reply["results"][0])["text"]
    assert "“Warfarin for coronary thrombosis” (5432ENON)" in reply["notices"][-1]
    assert keys(server.call("search_fulltext", **LAY_QUESTION, offset=1, limit=1)) == ["STEN"]
    assert keys(server.call("search_fulltext", **LAY_QUESTION, year_to=2001)) == ["STEN"]


def test_an_item_without_an_abstract_is_known_by_its_paper(server):
    reply = server.call("search_fulltext", query="volcano eruptions", search_mode="meaning", limit=1, detail="brief")
    assert keys(reply) == ["OPEN"]
    assert "Warfarin" not in " ".join(reply["notices"])


@pytest.mark.parametrize("key", ["HEAR2345", "5432raeh"])
def test_similar_papers_leave_out_the_given_one(server, key):
    reply = server.call("search_fulltext", similar_to=key)
    assert (reply["search_mode"], keys(reply)[0], reply["total"]) == ("meaning", "STEN", 5)
    assert set(keys(server.call("search_fulltext", similar_to="5432ENON", limit=2))) == {"HEAR", "STEN"}


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"similar_to": "ABSENT23"}, "invalid_similar_to"),
        ({"similar_to": "HEAR2345", "query": "heart"}, "invalid_similar_to"),
        (LAY_QUESTION | {"section": "methods"}, "invalid_section"),
        ({"search_mode": "meaning"}, "invalid_query"),
    ],
)
def test_refusals(server, arguments, code):
    assert server.error("search_fulltext", **arguments).startswith(code)


def test_later_runs_keep_the_vectors_without_the_flag_or_the_network(copy):
    api = Api(copy.config)
    assert "BEES" not in keys(api.search_fulltext("insects that make honey", search_mode="meaning"))
    copy.add_paper("BEES2345", "Apiculture", "Beehives and their pollen.")
    copy.tag("5432RAEH", "read")
    copy.trash("5432NETS")
    requests = []
    with listening(requests.append) as port:
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{port}"}
        done = run("zotero-fulltext", "convert-new", "--json", "--config", copy.config, env=hub)
    assert json.loads(done.stdout)["meaning"] == {"vectors": 7, "made": 1, "problem": None}
    assert requests == []
    assert keys(api.search_fulltext("insects that make honey", search_mode="meaning"))[0] == "BEES"
    sql(copy.database, "update itemDataValues set value = 'Aspirin again' where value = ?", HEART)
    assert sync(copy).meaning.made == 1


def test_a_model_in_a_folder_is_used_and_its_loss_stops_no_conversion(copy):
    model = read_vectors(copy.output).model
    folder = copy.config.parent / "models" / "own"
    folder.mkdir(parents=True)
    shutil.copy(model.tokenizer, folder)
    copy.configure(meaning_model="models/own")
    assert "convert-new --meaning" in sync(copy).meaning.problem
    (folder / "model.onnx").write_text("This is no model.")
    with pytest.raises(UserError, match="not those of a sentence model"):
        sync(copy, meaning=True)
    assert read_vectors(copy.output).model == model

    shutil.copyfile(model.network, folder / "model.onnx")
    assert sync(copy, meaning=True).meaning.made == 7
    shutil.rmtree(folder)
    copy.configure(meaning_model="./models/own")
    copy.add_paper("BEES2345", "Apiculture", "Beehives and their pollen.")
    report = sync(copy)
    assert (report.converted, report.meaning.problem[:36]) == (1, "The sentence model's files are gone ")
    with pytest.raises(UserError, match="gone or changed"):
        Api(copy.config).search_fulltext(**LAY_QUESTION)
    assert "1 files have no vector" in " ".join(Api(copy.config).search_fulltext(similar_to="HEAR2345")["notices"])


def test_damaged_vectors_are_made_again_and_newer_ones_are_left_alone(copy):
    file = copy.output / "meaning.npz"
    file.write_bytes(file.read_bytes()[:900])
    with pytest.raises(UserError, match="cannot be read"):
        Api(copy.config).search_fulltext(**LAY_QUESTION)
    assert command(copy, "convert-new", "--meaning")["meaning"]["made"] == 7
    np.savez(file, header=np.frombuffer(b'{"format_version": 2}', dtype=np.uint8))
    newer = file.read_bytes()
    with pytest.raises(UserError, match="index_schema_unsupported"):
        sync(copy, meaning=True)
    assert "newer" in sync(copy).meaning.problem
    assert file.read_bytes() == newer


@needs_extra
def test_a_model_that_cannot_be_downloaded_is_refused_with_a_remedy(library):
    library.configure(meaning_model="nobody/nothing")
    with listening(lambda request: (404, {})) as port:
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{port}"}
        done = run("zotero-fulltext", "convert-new", "--meaning", "--config", library.config, env=hub)
    assert done.returncode == 2
    assert "nobody/nothing could not be downloaded" in done.stderr
    assert not (library.output / "meaning.npz").exists()


def test_without_the_flag_nothing_is_loaded(library):
    program = """if True:
        import sys
        from zotero_fulltext import Library, UserError
        library = Library(sys.argv[1])
        assert library.convert_new()["meaning"] is None
        assert library.search_fulltext("sleep")["results"]
        try:
            library.search_fulltext("sleep", search_mode="meaning")
        except UserError as error:
            print(error.code)
        print({"onnxruntime", "tokenizers", "huggingface_hub"} & set(sys.modules))
    """
    done = subprocess.run([sys.executable, "-c", program, library.config], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["meaning_not_enabled", "set()"]


@pytest.mark.parametrize(
    ("written", "is_name"), [(" owner/model-v1.5", True), ("./owner/model", False), ("model", False), (None, True)]
)
def test_the_config_key_is_a_name_or_a_folder(library, written, is_name):
    library.configure(meaning_model=written)
    assert isinstance(load_config(library.config).meaning_model, str) == is_name
