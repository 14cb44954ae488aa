"""Where the released names of the live modules are now."""

NAMES: dict[str, str] = {
    "zotero_fulltext.live.api_keys.remember": "zotero_fulltext.live.api_keys.save_key",
    "zotero_fulltext.live.api_keys.remembered": "zotero_fulltext.live.api_keys.load_key",
    "zotero_fulltext.live.applying.due": "zotero_fulltext.live.applying.unfinished_rows",
    "zotero_fulltext.live.candidates.MOST_BYTES": "zotero_fulltext.live.candidates.MAX_BYTES",
    "zotero_fulltext.live.client.USUAL_ORIGIN": "zotero_fulltext.live.client.DEFAULT_ORIGIN",
    "zotero_fulltext.live.client.USUAL_SECONDS": "zotero_fulltext.live.client.DEFAULT_SECONDS",
    "zotero_fulltext.live.client.said": "zotero_fulltext.live.client.describe_response",
    "zotero_fulltext.live.client.understanding": "zotero_fulltext.live.client.unknown_form_as_unanswered",
    "zotero_fulltext.live.download.MOST_REDIRECTS": "zotero_fulltext.live.download.MAX_REDIRECTS",
    "zotero_fulltext.live.download.USUAL_MEGABYTES": "zotero_fulltext.live.download.DEFAULT_MEGABYTES",
    "zotero_fulltext.live.items.File": "zotero_fulltext.live.items.AttachedFile",
    "zotero_fulltext.live.items.Known": "zotero_fulltext.live.items.LibraryItem",
    "zotero_fulltext.live.items.Wanted": "zotero_fulltext.live.items.WantedPaper",
    "zotero_fulltext.live.items.are_other_titles": "zotero_fulltext.live.items.titles_differ",
    "zotero_fulltext.live.items.known": "zotero_fulltext.live.items.read_item",
    "zotero_fulltext.live.launching.Presence": "zotero_fulltext.live.launching.ZoteroStatus",
    "zotero_fulltext.live.plans.locked": "zotero_fulltext.live.plans.lock_plan",
    "zotero_fulltext.live.results.reported": "zotero_fulltext.live.results.failure_as_outcome",
    "zotero_fulltext.live.zotero.Reading": "zotero_fulltext.live.zotero.Answer",
}
