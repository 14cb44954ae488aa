"""A table or a figure belongs to the section that first cites it, and is never a reference."""

import random

import pytest

from harness import reviewing, serving, sync
from zotero_fulltext.extract.typeset import typeset
from zotero_fulltext.text.float_labels import read_caption
from zotero_fulltext.text.outline import Outline

TABLE = "| Outcome | Socks | Hats |\n|---|---|---|\n| Snoring | 12 | 24 |\n| Waking | 30 | 41 |"
OTHER_TABLE = TABLE.replace("Snoring", "Dreaming")
ENTRIES = [
    f"{number}. {name} A, Ogre O. Slippers in the north. Bridge Med. 2019;4:1-9."
    for number, name in enumerate(["Troll", "Imp", "Elf", "Dwarf", "Pixie", "Nymph"], 1)
]
REFERENCES = ["## References", *ENTRIES]


def paper(citation, *rest):
    opening = ["# Socks", "Tables 2; Figure 1", "## Abstract", "Socks help.", "## Methods", "We knitted them."]
    return "\n\n".join([*opening, "## Results", f"They slept ({citation}).", "## Discussion", "So it is.", *rest])


def places(markdown, *words):
    """The section of each word. Every way of asking the outline must agree on it."""
    outline = Outline(markdown)
    found = []
    for word in words:
        offset = markdown.index(word)
        section = "References" if outline.in_references(offset) else outline.section_at(offset)
        for part in ("methods", "results", "discussion", "references"):
            assert any(start <= offset < end for start, end in outline.part(part)) == (section.lower() == part)
        assert outline.section_of(offset, offset + len(word)) == outline.section_at(offset)
        found.append(section)
    return found


@pytest.mark.parametrize(
    ("citation", "caption"),
    [
        ("Table 2", "Table 2. Sleep"),
        ("Tables 1 and 2", "Table 2: Sleep"),
        ("Tables 1, 2, and 4", "TABLE 4 | Sleep"),
        ("Tables 1-3", "Table 2 Sleep"),
        ("Tables S1–S3", "Table S2. Sleep"),
        ("Figs. 1a,b and 3", "Figure 3. Sleep"),
        ("Fig. 3B", "FIG. 3. Sleep"),
        ("table II", "Table 2. Sleep"),
        ("Table 4", "Table-IV: Sleep"),
        ("Supplementary Table S1", "Table S1. Sleep"),
        ("eTable 1 in the Supplement", "Supplementary Table 1. Sleep"),
        ("Table 3.1", "Table 3.1 Sleep"),
        ("Table", "Table. Sleep"),
        ("figure", "Figure: Sleep"),
        ("Tablas 1 y 2", "Tabla 2. Sueño"),
        ("Tab. 2", "Tabelle 2: Schlaf"),
        ("Abb. 1", "Abbildung 1: Schlaf"),
        ("Cuadro I", "Cuadro I. Sueño"),
        ("табл. 2", "Таблица 2. Сон"),
        ("见表2", "表2 睡眠"),
        ("Table 2", "## Table 2. Sleep"),
        ("Table 2", "### Table 2\n\n## Sleep"),
        ("Table 2", "Table 2\n\n## Sleep"),
        ("Table 2", "### Tables\n\nTable 2. Sleep"),
        ("Figure 2", "## Figure legends\n\nFigure 2"),
    ],
)
def test_a_float_after_the_references_is_where_it_is_cited(citation, caption):
    markdown = paper(citation, *REFERENCES, caption, TABLE, "Counted until the end of 2019 by the elves themselves.")
    assert places(markdown, "Nymph", "Snoring", "Counted") == ["References", "Results", "Results"]


@pytest.mark.parametrize(
    "citation",
    [
        "Table 12",
        "Figure 2",
        "Table S2",
        "Supplementary Table 2",
        "Online Resource 1, Table 2",
        "Table 2 in the Supplement",
        "Table 2 of Troll et al.",
        "in Table 1, 2 elves",
        "stable 2",
        "Table 2.1",
    ],
)
def test_a_float_that_is_not_cited_has_no_section(citation):
    assert places(paper(citation, *REFERENCES, "Table 2. Sleep", TABLE), "Snoring") == [""]


def test_a_float_in_the_discussion_takes_its_notes_and_labels_but_no_prose():
    floats = ["Table 1. Sleep", TABLE, "CI, confidence interval; SD, deviation.", "Table 1 shows much."]
    floats += ["Hours asleep", "Figure 1. Nights.", "Hats remain to be tried."]
    markdown = paper("Table 1, Figure 1", *floats)
    found = places(markdown, "Snoring", "CI,", "shows much", "Hours", "Hats remain")
    assert found == ["Results", "Results", "Discussion", "Results", "Discussion"]


@pytest.mark.parametrize("heading", ["## References", "That is all."])
@pytest.mark.parametrize("caption", ["Table 1. Sleep", "## Table 1. Sleep"])
def test_the_references_go_on_after_a_float(heading, caption):
    note = "Adapted from Gnome G, Hat Res 2011;7:43. " + "It is long. " * 60
    markdown = paper("Table 1", heading, *ENTRIES[:4], caption, TABLE, note.strip(), *ENTRIES[4:])
    assert places(markdown, "Snoring", "Adapted") == ["Results", "Results"]
    assert all(Outline(markdown).in_references(markdown.index(name)) for name in ("Dwarf", "Pixie"))


@pytest.mark.parametrize(
    "note", ["Nights were scored as Gnome et al. (2011) did for hats.", "Nights were counted in nine villages, 2019."]
)
def test_a_note_with_a_year_is_no_reference(note):
    assert places(paper("Table 1", *REFERENCES, "Table 1. Sleep", TABLE, note), "Nights were") == ["Results"]


@pytest.mark.parametrize(
    "entry", ["Gnome, G., & Imp, I. (2011). Hats of the north.", "Hat Council. Hats of the north. Elfham: Cap; 2011."]
)
def test_the_references_go_on_in_any_style(entry):
    assert places(paper("Table 1", *REFERENCES, "Table 1. Sleep", TABLE, entry), "Hats of") == ["References"]


def test_references_that_are_set_as_a_table_stay_references():
    rows = [f"| {entry.replace('. ', '. | ', 1)} |" for entry in ENTRIES]
    first, second = ("\n".join([half[0], "|---|---|", *half[1:]]) for half in (rows[:3], rows[3:]))
    markdown = paper("Figure 1", "## References", first, "Figure 1. Nights.", second, TABLE)
    assert places(markdown, "Imp", "Nights", "Pixie", "Snoring") == ["References", "Results", "References", ""]


def test_a_table_of_studies_is_no_reference_list_on_its_second_page():
    studies = "| Study | Design | n |\n|---|---|---|\n| Gnome et al. (2011) | Crossover trial of socks | 12 |"
    markdown = paper("Table 1", *REFERENCES, "Table 1. Studies", studies, studies.replace("Gnome", "Goblin"))
    assert places(markdown, "Gnome", "Goblin") == ["Results", "Results"]


def test_captions_may_stand_below_their_tables():
    markdown = paper("Table 2", *REFERENCES, TABLE, "Table 1. Nights", OTHER_TABLE, "Table 2. Dreams")
    assert places(markdown, "Snoring", "Dreaming") == ["", "Results"]
    assert [table.caption for table in Outline(markdown).tables()] == ["Table 1. Nights", "Table 2. Dreams"]


def test_each_chapter_has_its_own_table_1():
    second = ["## Methods", "See Table 1.", "Table 1. Dreams", OTHER_TABLE]
    markdown = paper("Table 1", "Table 1. Sleep", TABLE, *REFERENCES, *second)
    assert places(markdown, "Snoring", "Dreaming") == ["Results", "Methods"]


@pytest.mark.parametrize(
    "line", ["Table 2 shows it.", "Figure 2a depicts it.", "Tables 1 and 2 agree.", "表1显示差异。"]
)
def test_a_sentence_is_no_caption(line):
    assert read_caption(line) is None


def test_any_mixture_of_blocks_has_an_outline_that_agrees_with_itself():
    blocks = [*REFERENCES, TABLE, "Table 1. Sleep", "## Table 2", "Figure 1", "## Tables", "## Results", "12", "* p"]
    blocks += ["See Tables 1-2 and Fig. 1.", "### Deeper"]
    chance = random.Random(4)
    for _ in range(300):
        markdown = "\n\n".join(chance.choices(blocks, k=chance.randrange(15)))
        outline = Outline(markdown)
        borders = [border for span in outline.references for border in span]
        assert borders == sorted(set(borders))
        for start, end in outline.part("results"):
            assert outline.section_of(start, end).startswith("Results")
        for section, end in outline.extents():
            assert section.start < end <= len(markdown)
        for table in outline.tables():
            is_captioned = table.caption.startswith("Table")
            assert not (is_captioned and outline.in_references(table.start))


def test_both_servers_place_a_manuscripts_table_in_its_results(library, tmp_path):
    text = "## Methods\nWe knitted socks for all the elves.\n## Results\nThe elves snored less in socks (Table 1)."
    pages = [
        f"# Socks for sleeping elves\n{text}",
        "\n".join(REFERENCES),
        "Table 1. Snoring fell to 12 minutes a night.",
    ]
    library.add("SOCK2345", typeset(pages), {"title": "Socks for sleeping elves", "DOI": "10.5555/socks"})
    sync(library)
    with serving("zotero-fulltext-mcp", "--config", library.config) as server:
        (hit,) = server.call("search_fulltext", query="snoring night", title="socks", section="results")["results"]
        assert (hit["section"], hit["page"]) == ("Results", 3)
        assert not server.call("search_fulltext", query="snoring night", title="socks", section="references")["results"]
        sections = server.call("get_outline", attachment_key="SOCK2345")["sections"]
        assert (sections[-1]["title"], sections[-1]["last_page"]) == ("References", 2)
    with reviewing(library.config, tmp_path / "home") as review:
        row = review.cite("10.5555/socks", "Snoring fell to 12 minutes a night")
        assert (row["source"]["section"], row["flags"]) == ("Results", [])
        row = review.cite("10.5555/socks", "Nymph A, Ogre O. Slippers in the north")
        assert [flag["code"] for flag in row["flags"]] == ["reference_list"]
