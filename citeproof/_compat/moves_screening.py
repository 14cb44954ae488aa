"""Where the released names of the screening modules are now."""

NAMES: dict[str, str] = {}
