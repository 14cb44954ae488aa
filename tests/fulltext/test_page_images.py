"""Pages and crops as a client gets them."""

import base64
import json
import os
import random
import time
from contextlib import closing

import pymupdf
import pytest

from drawing import drawn
from harness import Library, convert, serving
from zotero_fulltext.subprocesses import ChildFailed, SubprocessRunner

PAPER = {"attachment_key": "DEMA2345"}


@pytest.fixture(scope="module")
def illustrated_library(tmp_path_factory):
    def add_noise(document):
        noise = pymupdf.Pixmap(pymupdf.csRGB, 900, 900, random.Random(1).randbytes(900 * 900 * 3), False)
        document[0].insert_image((70, 120, 520, 570), pixmap=noise)

    library = Library(tmp_path_factory.mktemp("images") / "library")
    text = [(70, 100, "The gnomes of the garden are shown below."), (70, 600, "Figure 1. All of the gnomes at once.")]
    library.add("FIGS2345", drawn(text, change=add_noise), {"title": "Gnomes at once"})
    library.add("SIDE2345", drawn([(200, 600, "A sideways line about walruses", {"rotate": 90})]), {"title": "Side"})
    convert(library.config)
    convert(library.config, "--extractor", "layout", "--keys", "FIGS2345")
    return library


@pytest.fixture(scope="module")
def server(illustrated_library):
    with serving("zotero-fulltext-mcp", "--config", illustrated_library.config) as connection:
        yield connection


def image_facts(server, tool="get_page_image", **arguments):
    """Call an image tool, check that its picture is what it says, and return what it says."""
    result = server.raw(tool, **arguments)
    assert not result.is_error, result.content
    assert result.structured_content is None
    image, description = result.content
    data = base64.b64decode(image.data)
    facts = json.loads(description.text)
    picture = pymupdf.Pixmap(data)
    assert facts["byte_count"] == len(data) <= 360_000
    assert max(picture.width, picture.height) <= 1600
    assert (picture.width, picture.height) == (facts["width"], facts["height"])
    assert image.mime_type == facts["mime_type"]
    assert not picture.is_unicolor
    return facts


def test_a_page_a_region_and_a_passage(server):
    whole = image_facts(server, **PAPER, page=2)
    assert (whole["page_label"], whole["page_count"], whole["mime_type"]) == ("102", 2, "image/png")
    assert whole["width"] / whole["height"] == pytest.approx(595 / 842, abs=0.01)
    part = image_facts(server, **PAPER, page=2, region=[0, 0, 1, 0.25])
    assert part["width"] / part["height"] == pytest.approx(4 * 595 / 842, abs=0.03)
    words = image_facts(server, **PAPER, text="mean  difference -12.4")
    assert words["page"] == 2
    assert words["height"] < words["width"] / 4
    locator = server.call("search_fulltext", query="thimble")["results"][0]["source_locator"]
    chunk = {name: locator[name] for name in ("attachment_key", "chunk_index", "chunk_sha256")}
    assert image_facts(server, **chunk)["page"] == 1


def test_a_sideways_passage_is_turned_upright(server):
    facts = image_facts(server, attachment_key="SIDE2345", chunk_index=0)
    assert facts["width"] > 3 * facts["height"]


def test_noise_is_made_to_fit_as_a_page_and_as_a_crop(server, illustrated_library):
    figure = {"attachment_key": "FIGS2345"}
    assert image_facts(server, **figure, page=1)["mime_type"] == "image/jpeg"
    (link,) = server.call("get_fulltext_chunk", **figure)["image_links"]
    assert image_facts(server, "get_passage_image", **figure, image_link=link)["image_link"] == link
    for arguments in ({**PAPER, "image_link": link}, {**figure, "image_link": "../../../config.json"}):
        assert server.error("get_passage_image", **arguments).startswith("image_not_found")
    (illustrated_library.output / "images" / link.rpartition("/")[2]).write_bytes(b"edited")
    assert server.error("get_passage_image", **figure, image_link=link).startswith("images_unavailable")


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({}, "invalid_page"),
        ({"page": 3}, "invalid_page"),
        ({"page": 1, "text": "mean difference"}, "invalid_page"),
        ({"text": "no such words (.*)"}, "invalid_text"),
        ({"page": 1, "region": [0.5, 0, 0.5, 1]}, "invalid_region"),
        ({"page": 1, "region": [0, 0, 300, 400]}, "invalid_region"),
        ({"chunk_index": 0, "region": [0, 0, 1, 1]}, "invalid_region"),
        ({"chunk_index": 99}, "chunk_not_found"),
        ({"chunk_index": 0, "chunk_sha256": "0" * 64}, "stale_locator"),
        ({"attachment_key": "NONE2345", "page": 1}, "attachment_not_found"),
    ],
)
def test_refusals(server, arguments, code):
    assert server.error("get_page_image", **PAPER | arguments).startswith(f"{code}:")


def test_only_the_pdf_that_was_converted_is_shown(server, illustrated_library):
    def refusal():
        text = server.error("get_page_image", attachment_key="DEMB2345", page=1)
        assert str(illustrated_library.data_directory) not in text
        return text.partition(":")[0]

    illustrated_library.pdf("DEMB2345").write_bytes(illustrated_library.pdf("DEMC2345").read_bytes())
    assert refusal() == "source_changed"
    illustrated_library.pdf("DEMB2345").unlink()
    assert refusal() == "source_missing"
    illustrated_library.trash("DEMB2345")
    assert refusal() == "source_removed"


def test_a_child_that_hangs_or_dies_costs_only_its_call():
    with closing(SubprocessRunner()) as runner:
        for seconds, function, argument, failure in (
            (0.1, time.sleep, 60, "timeout"),
            (60, os._exit, 3, "crashed"),
            (60, int, "x", "ValueError"),
        ):
            with pytest.raises(ChildFailed, match=failure):
                runner.call(seconds, function, argument)
        assert runner.call(60, int, "7") == 7
