"""Where the released names of the extract modules are now."""

NAMES: dict[str, str] = {}
