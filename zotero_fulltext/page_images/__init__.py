"""Pictures of PDF pages, and of the passages on them. Importing this package does not load PyMuPDF."""
