"""Where the released names of the server modules are now."""

NAMES: dict[str, str] = {}
