"""Bring the index up to date with Zotero: compare, plan, convert and publish."""
