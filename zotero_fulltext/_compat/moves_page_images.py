"""Where the released names of the modules for tables and page images are now."""

NAMES: dict[str, str] = {
    "zotero_fulltext.extract.tables.fusions.part_tight_rows": "zotero_fulltext.extract.tables.fusions.split_tight_rows",
}
