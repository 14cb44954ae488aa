"""Where the released names of the search modules are now."""

NAMES: dict[str, str] = {
    "zotero_fulltext.index.query.SMALL_WORDS": "zotero_fulltext.index.stop_words.STOP_WORDS",
}
