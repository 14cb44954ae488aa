"""Where the released names of the extract modules are now."""

NAMES: dict[str, str] = {
    "zotero_fulltext.extract.document.page_labels": "zotero_fulltext.extract.page_labels.page_labels",
    "zotero_fulltext.extract.flow.Body": "zotero_fulltext.extract.body.Body",
    "zotero_fulltext.extract.flow.join_across": "zotero_fulltext.extract.continuations.join_across",
    "zotero_fulltext.extract.furniture.printed_labels": "zotero_fulltext.extract.page_labels.printed_labels",
    "zotero_fulltext.extract.furniture.remove_furniture": "zotero_fulltext.extract.running_heads.remove_running_heads",
    "zotero_fulltext.extract.reader.escaped": "zotero_fulltext.extract.runs.escaped",
}
