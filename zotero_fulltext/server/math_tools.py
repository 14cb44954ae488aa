"""The opt-in tool that has marker read a paper. The signature is the contract."""

from pathlib import Path
from typing import Literal

from citeproof_shared.errors import UserError
from citeproof_shared.mcp_base import StrictServer
from zotero_fulltext.index.generation import open_document
from zotero_fulltext.model_extractors import marker
from zotero_fulltext.model_extractors.publish import Reconversion, Subject
from zotero_fulltext.optional_tools import MARKER_SECONDS
from zotero_fulltext.server.cooldown import Cooldown
from zotero_fulltext.server.replies import AttachmentKey, Provenance

# These speak of no local path. Any other refusal may.
_SAFE_CODES = ("attachment_not_found", "reconversion_", "source_")


class MathReconversion(Reconversion):
    provenance: Provenance


def offer(server: StrictServer, config: Path | None) -> None:
    cooldown = Cooldown(300, "reconversion_rate_limited")

    @server.offer(read_only=False)
    def reconvert_with_math_ocr(attachment_key: AttachmentKey, confirm: Literal["reconvert"]) -> MathReconversion:
        """Have a model read one paper again, with its mathematics as LaTeX. Its text is then marked as model-read, and
        its locators go stale. It blocks, perhaps for an hour. Ask the user first.
        """
        try:
            subject = Subject.named(config, attachment_key)
            with cooldown.turn():
                done = marker.reconvert(subject, MARKER_SECONDS)
        except UserError as error:
            if error.code.startswith(_SAFE_CODES):
                raise
            why = f"Nothing was changed ({error.code}). `zotero-fulltext reconvert-math` says more."
            raise UserError("reconversion_failed", why) from error
        document = open_document(subject.config.output_root, done.attachment_key)
        return MathReconversion(**done.model_dump(), provenance=Provenance.of(document))
