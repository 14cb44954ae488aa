"""The opt-in tool that asks Better BibTeX. The signature is the contract."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from citeproof_shared.errors import UserError
from citeproof_shared.mcp_base import StrictServer
from zotero_fulltext.live.bibtex import USUAL_TRANSLATOR, BetterBibtex, without_files
from zotero_fulltext.server.replies import check_response_size

Keys = Annotated[list[Annotated[str, Field(max_length=256, pattern=r"\S")]], Field(min_length=1, max_length=50)]


class Origin(BaseModel):
    content_trust: Literal["untrusted_source"] = "untrusted_source"
    source_kind: Literal["better_bibtex"] = "better_bibtex"


class Bibliography(BaseModel):
    citation_keys: list[str]
    translator: str
    entry: str
    missing_keys: dict[str, str]
    provenance: Origin


def offer(server: StrictServer, endpoint: str | None) -> None:
    plugin = BetterBibtex.at(endpoint)

    @server.offer(read_only=True)
    def export_bibtex_entries_by_key(
        citation_keys: Keys, translator: Literal["Better BibLaTeX", "Better BibTeX"] = USUAL_TRANSLATOR
    ) -> Bibliography:
        """Bibliography entries from Better BibTeX, which must be running in Zotero. Keys that could not be exported
        are in missing_keys; tell the user of them.
        """
        try:
            found = plugin.export([key.strip() for key in citation_keys], translator)
        except UserError as error:
            # The plugin's own words may hold a path.
            why = (
                error.message
                if error.code == "integration_unavailable"
                else "`zotero-fulltext bibtex-export` says why."
            )
            raise UserError("integration_unavailable", f"Nothing was exported. {why}") from error
        found.entry = without_files(found.entry)
        return check_response_size(Bibliography(**vars(found), translator=translator, provenance=Origin()))
