"""Everything that talks to a running Zotero, or fetches something for it. Nothing imports it unless asked to."""
