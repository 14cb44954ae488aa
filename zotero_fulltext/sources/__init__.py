"""The PDFs behind the index: where each is, whether it has changed, and whether it is its item's paper."""
