"""Where the modules and names of earlier releases are now. Each key is a path that was released."""

MODULES: dict[str, str] = {}

NAMES: dict[str, str] = {
    "citeproof_shared.files.patiently": "citeproof_shared.files.retry_while_locked",
    "citeproof_shared.files.read_typed": "citeproof_shared.files.read_user_text",
    "citeproof_shared.folding.loosely": "citeproof_shared.folding.normalize_name",
}
