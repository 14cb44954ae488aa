"""Where the released names of the extract modules are now."""

NAMES: dict[str, str] = {
    "zotero_fulltext.extract.reader.escaped": "zotero_fulltext.extract.runs.escaped",
}
