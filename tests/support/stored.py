"""Open what a release has stored, and compare its answers with today's."""

from harness import Library


class StoredLibrary(Library):
    def __init__(self, folder):
        self.config = folder / "config.json"
        self.output = folder / "converted"
        self.data_directory = folder / "zotero"
        self.database = self.data_directory / "zotero.sqlite"


def kept(earlier, now):
    """Later results may have more fields."""
    if isinstance(earlier, dict):
        return {name: kept(value, now[name]) for name, value in earlier.items() if name in now}
    if isinstance(earlier, list) and isinstance(now, list) and len(earlier) == len(now):
        return list(map(kept, earlier, now))
    return now
