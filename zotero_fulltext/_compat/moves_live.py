"""Where the released names of the live modules are now."""

NAMES: dict[str, str] = {}
