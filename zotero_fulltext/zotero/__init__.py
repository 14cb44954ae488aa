"""Find and read Zotero's database. Nothing here writes in Zotero's folders."""
