"""Read a table from Markdown, so that each cell knows its row, its column, the caption and the footnotes."""
