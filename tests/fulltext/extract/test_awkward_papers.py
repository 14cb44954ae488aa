"""Real papers that are set in unusual ways."""

from harness import DATA, needs_data
from zotero_fulltext.extract.fast import convert


@needs_data("awkward")
def test_hyphens_that_only_the_actual_text_gives_are_kept():
    text = convert(DATA / "awkward" / "lancet-2018.pdf").markdown
    assert "all-cause mortality" in text
    assert [word for word in ("allcause", "highincome", "metaanalysis") if word in text] == []
