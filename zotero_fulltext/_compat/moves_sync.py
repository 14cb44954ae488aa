"""Where the released names of the sync modules are now."""

NAMES: dict[str, str] = {
    "zotero_fulltext.jobs.Watch": "zotero_fulltext.sync.jobs.Watchdog",
    "zotero_fulltext.jobs.budget": "zotero_fulltext.sync.jobs.default_time_limit",
    "zotero_fulltext.jobs.finished": "zotero_fulltext.sync.jobs.find_reusable_recipe",
    "zotero_fulltext.models.tidying.tidied": "zotero_fulltext.model_extractors.sanitize.sanitize_answer",
    "zotero_fulltext.origin.keep_origin": "zotero_fulltext.sync.library_guard.check_same_library",
    "zotero_fulltext.upkeep.audit.Hasher": "zotero_fulltext.upkeep.audit.PdfHasher",
    "zotero_fulltext.upkeep.audit.Published": "zotero_fulltext.upkeep.audit.PublishedIndex",
    "zotero_fulltext.upkeep.duplicates.Copy": "zotero_fulltext.upkeep.duplicates.DuplicateAttachment",
    "zotero_fulltext.workers.Finished": "zotero_fulltext.sync.workers.JobResults",
}
