"""Where the released names of the search modules are now."""

NAMES: dict[str, str] = {}
