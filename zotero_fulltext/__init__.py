"""A Zotero library's PDFs as Markdown, a search index over it, and an MCP server over both."""
