"""Look after a library: how it stands, what is loose or doubled in it, and whether the setup works."""
