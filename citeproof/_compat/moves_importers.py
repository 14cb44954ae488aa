"""Where the released names of the importers modules are now."""

NAMES: dict[str, str] = {}
