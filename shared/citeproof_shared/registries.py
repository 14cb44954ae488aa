"""Where a DOI is looked up."""

from urllib.parse import quote

CROSSREF, DOI_ORG = "https://api.crossref.org/works/", "https://doi.org/"


def doi_path(doi: str) -> str:
    """What follows either address. A client or a server would resolve `/../` and merge `//`."""
    return quote(doi, safe="" if {"", ".", ".."} & set(doi.split("/")) else "/")
