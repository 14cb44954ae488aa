"""Check a draft and the DOIs that it cites."""
