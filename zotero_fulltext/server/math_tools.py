"""The optional tool that has marker read a paper. The signature is the contract."""

from pathlib import Path
from typing import Literal

from citeproof_shared.errors import UserError
from citeproof_shared.mcp_base import StrictServer
from zotero_fulltext.api.arguments import AttachmentKey
from zotero_fulltext.api.replies import Provenance
from zotero_fulltext.index.generation import open_document
from zotero_fulltext.model_extractors import marker
from zotero_fulltext.model_extractors.publish import PaperToReread, Reconversion
from zotero_fulltext.optional_tools import MARKER_SECONDS
from zotero_fulltext.server.cooldown import Cooldown

_SECONDS_BETWEEN_RECONVERSIONS = 300
_CODES_WITHOUT_PATHS = ("attachment_not_found", "reconversion_", "source_")
"""The messages of errors whose codes begin like these name no local path. That of any other may."""


class MathReconversion(Reconversion):
    """What marker changed, and where the paper's text now comes from."""

    provenance: Provenance


def offer(server: StrictServer, config: Path | None) -> None:
    """Add `reconvert_with_math_ocr` to a server."""
    cooldown = Cooldown(_SECONDS_BETWEEN_RECONVERSIONS, "reconversion_rate_limited")

    @server.offer(read_only=False, is_slow=True)
    def reconvert_with_math_ocr(attachment_key: AttachmentKey, confirm: Literal["reconvert"]) -> MathReconversion:
        """Have a model read one paper again, with its mathematics as LaTeX. Its text is then marked as model-read, and
        its locators go stale. It blocks, perhaps for an hour. Ask the user first.
        """
        try:
            subject = PaperToReread.named(config, attachment_key)
            with cooldown.turn():
                reconversion = marker.reconvert(subject, MARKER_SECONDS)
        except UserError as error:
            if error.code.startswith(_CODES_WITHOUT_PATHS):
                raise
            message = f"Nothing was changed ({error.code}). `zotero-fulltext reconvert-math` says more."
            raise UserError("reconversion_failed", message) from error
        document = open_document(subject.config.output_root, reconversion.attachment_key)
        return MathReconversion(**reconversion.model_dump(), provenance=Provenance.of(document))
