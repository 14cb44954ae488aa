"""Where a DOI is looked up."""

from urllib.parse import quote

CROSSREF = "https://api.crossref.org/works/"
DOI_ORG = "https://doi.org/"


def doi_path(doi: str) -> str:
    """Return the DOI encoded to follow either address."""
    # A client or a server would resolve `/../` and merge `//`, so such a DOI has its slashes encoded too.
    has_special_segment = any(segment in ("", ".", "..") for segment in doi.split("/"))
    return quote(doi, safe="" if has_special_segment else "/")
