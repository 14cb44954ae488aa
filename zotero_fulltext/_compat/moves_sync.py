"""Where the released names of the sync modules are now."""

NAMES: dict[str, str] = {}
