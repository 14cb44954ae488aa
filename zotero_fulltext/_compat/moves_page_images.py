"""Where the released names of the page_images modules are now."""

NAMES: dict[str, str] = {}
