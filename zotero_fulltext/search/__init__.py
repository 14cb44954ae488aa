"""Search the index: queries, filters, ranking, passages and snippets."""
