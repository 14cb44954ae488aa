"""Spaces that a PDF has lost or invented, and signs that it builds from two glyphs."""

from zotero_fulltext.extract.characters import escaped_tildes


def test_a_papers_own_tildes_never_stand_together():
    assert escaped_tildes("~5, ~~6 and ~~~7") == r"~5, ~\~6 and ~\~\~7"
