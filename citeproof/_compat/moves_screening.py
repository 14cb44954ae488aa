"""Where the released names of the screening modules are now."""

NAMES: dict[str, str] = {
    "citeproof.review.protocol.Value": "citeproof.model.protocol.ProtocolValue",
}
