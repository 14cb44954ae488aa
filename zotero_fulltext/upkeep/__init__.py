"""Look after a library: its state, its unattached and duplicate PDFs, and whether the setup works."""
