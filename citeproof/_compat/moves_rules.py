"""Where the released names of the rules modules are now."""

NAMES: dict[str, str] = {}
