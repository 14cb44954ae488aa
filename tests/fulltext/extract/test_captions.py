"""The extractor and the outline know a caption by the same words."""

import pytest

from drawing import draw
from zotero_fulltext.extract.lines import CAPTION
from zotero_fulltext.text.outline import Outline

TABLE = "| Group | Weight |\n|---|---|\n| Tea | 1.5 |\n"


def caption_in_outline(line):
    (table,) = Outline(f"{line}\n\n{TABLE}").tables()
    return table.caption


@pytest.mark.parametrize(
    "caption",
    [
        "Table 1. Weights",
        "Tabla 2",
        "Tabela 3",
        "Tabelle 4",
        "Tableau IV",
        "Quadro 1",
        "Cuadro 2",
        "Tab. 1",
        "TAB. III",
        "Supplementär Tabelle 1",
        "表1",
        "Supplementary Table S1",
        "Appendix Table A2",
        "Extended Data Table 1",
        "T A B L E 1 Weights",
    ],
)
def test_both_know_a_tables_caption(caption):
    assert CAPTION.match(caption)
    assert caption_in_outline(caption) == caption


@pytest.mark.parametrize("caption", ["Quadros 1 e 2", "表一", "Table of weights"])
def test_the_outline_also_takes_a_looser_caption_above_a_table(caption):
    assert not CAPTION.match(caption)
    assert caption_in_outline(caption) == caption


@pytest.mark.parametrize("caption", ["Figure 1", "F I G U R E 2", "Fig. S3", "Abbildung 1", "Box 2", "图1"])
def test_a_figures_caption_does_not_name_a_table(caption):
    assert CAPTION.match(caption)
    assert caption_in_outline(caption) == ""


def test_a_word_that_only_begins_like_table_is_no_caption():
    assert not CAPTION.match("Tablets 2 were taken daily.")
    assert caption_in_outline("Tablets 2 were taken daily.") == ""


@pytest.mark.parametrize(
    "prose",
    ["Tab. 500 mg was given", "tab. 2 times a day", "Tab 0.5 g", "Supplementing Table 2, we", "Cuadro clínico 1"],
)
def test_a_dose_or_a_sentence_is_no_caption(prose):
    assert not CAPTION.match(prose)


@pytest.mark.parametrize("name", ["Extended Data Table 1.", "T A B L E 1", "Tab. 1.", "Cuadro 1."])
def test_a_converted_table_is_listed_under_its_caption(name):
    caption = f"{name} Weights of gnomes"
    rows = [("Group", "Before", "After"), ("Tea", "1.5", "1.7"), ("Water", "1.4", "1.6")]
    page = [(50, 200, caption)]
    for row_number, row in enumerate(rows):
        page += [(50 + 100 * column, 220 + 12 * row_number, cell) for column, cell in enumerate(row)]
    markdown, _ = draw(page)
    assert [table.caption for table in Outline(markdown).tables()] == [caption]
