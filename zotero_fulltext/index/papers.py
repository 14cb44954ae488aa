"""What the index records about each PDF."""

import json
import re
import zlib
from dataclasses import dataclass
from typing import Any, Literal

from pydantic_core import from_json, to_json
from xxhash import xxh3_64_hexdigest

from zotero_fulltext.text.quality import Label
from zotero_fulltext.text.recipes import Recipe
from zotero_fulltext.zotero.items import Item

IdentityStatus = Literal["verified", "manual_accepted", "unverified", "possible_mismatch"]

CLASSIFICATIONS: dict[IdentityStatus, str] = {
    "verified": "mapped_verified",
    "manual_accepted": "mapped_verified",
    "unverified": "mapped_unverified",
    "possible_mismatch": "possible_mismatch",
}

LEAST_WORDS_OF_A_PAPER = 3000
# A publisher's may be called `Supplementary Notes`.
_NAME_OF_NOTES = re.compile(r"(?!.*(?:supp|appendix))(?:my\b|.*\b(?:notes?|annotations)\b)", re.IGNORECASE)

_FINGERPRINT_DIGITS = 12
_COMMON_TEXT = (
    b'["","Abstract","Introduction","Methods","Results","Discussion","Conclusion","References"]'
    b'[{"extraction_tool":"citeproof.fast","page_map":{"offsets":[0,],"pages":[1,2,3,4,5,6,7,8,9,10],"labels":[null,'
    b'null]},"margin_text":"","has_math":false,"ocr_pages":[],"unread_pages":[],"lost_pages":[],"damaged":false,'
    b'"quality":{"label":"good","score":0.9,"signals":[]},"model_spans":[],"description":null},[[0,'
    b'{"item":{"attachment_key":"","parent_key":"","group_id":null,"title":"","creators":"","surnames":[""],'
    b'"year":"20","doi":"10.","pmid":"","citation_key":"","retracted":false,"file_name":"","in_folder":false},'
    b'"details":{"item_type":"journalArticle","library":"My Library","fields":{"abstract":"","venue":"","date":""},'
    b'"creators":[["author",""],["author",""]],"tags":[],"collections":[]},"date_added":"","attachment_keys":[""]}'
)
"""zlib's preset dictionary: what most packed values say. It is part of version 3 of the index, so never change it."""

_FAILURES = {
    "pending": "It has not been converted yet. Run `zotero-fulltext convert-new`, or wait if that is running.",
    "text_lost": "Its converted text is missing or was edited. Run `zotero-fulltext convert-new` to make it again.",
    "missing": "The file is missing. Download it in Zotero, or reconnect its drive or folder.",
    "no_linked_folder": "The file is linked relative to a base folder. Set linked_attachments in the config.",
    "unreadable": "The file cannot be read. Check its permissions, and that it is available offline.",
    "empty": "The file is empty. Download it again.",
    "corrupt": "The file is corrupt, or is not of the type that its name says. Download it again.",
    "encrypted": "The file is encrypted with a password, or protected against copying. Attach a copy that is not.",
    "not_text": "The file is not text in a known encoding, or is cut short. Save it as UTF-8.",
    "too_large": "The file is past the limits for its type. Attach the part that you need as a file of its own.",
    "unsupported_type": (
        "Files of this type are not read. Unpack an archive, or save a copy as PDF, .docx, .xlsx, CSV, HTML, EPUB, "
        "plain text or one article's JATS XML."
    ),
    "timeout": "Converting took too long. Give it more time with `zotero-fulltext retry-timeout --key KEY --retry`.",
    "crashed": "The converter crashed on this file. It is tried again at each run; attaching another copy may help.",
}
SHORTCOMINGS = {
    "needs_ocr": (
        "Pages without a text layer need OCR, and are not searchable until then. Install Tesseract with the data for "
        "ocr_languages (or point TESSDATA_PREFIX at it), and run convert-new again."
    ),
    "no_text": "The file has no text that can be read, so only its metadata is searchable. Attach another copy.",
    "damaged": "The file is corrupt or has parts that cannot be read, so only part of it is indexed. Get it again.",
    "plain_text": (
        "The converter ran out of time or crashed, so plain text without tables or headings is indexed. "
        "To try again: convert-new --keys KEY --timeout-seconds N."
    ),
    "unusable_text": "The PDF's text does not read as language, probably because of its fonts. Attach another copy.",
    "not_improved": (
        "OCR or the layout extractor ran out of time or crashed, so the earlier text stays. "
        "To try again: convert-new --keys KEY --timeout-seconds N."
    ),
}
"""What can be wrong with a PDF although its present file is in the index."""
REASONS = _FAILURES | SHORTCOMINGS
"""The explanation and remedy for each reason code. `KEY` stands for the attachment key."""


@dataclass
class IndexedPdf:
    """The record of one indexed PDF. It is stored as JSON, under the names of these fields.

    Like its `Item`, it is never changed, although it is not frozen.
    """

    item: Item
    identity_status: IdentityStatus
    pdf_sha256: str
    content_sha256: str
    recipe: Recipe
    rules: str
    """A hash of the rules and settings behind `identity_status`."""
    pdf_state: str | None
    """A fingerprint that shows the PDF to be unchanged without reading it. None if the text has outlived its PDF."""
    text_state: str | None
    """The same kind of fingerprint for the Markdown file."""
    char_count: int
    word_count: int
    shortcoming: str | None
    """A key of SHORTCOMINGS."""
    page_count: int
    quality: Label
    extraction_tool: str
    chunk_count: int
    details: str
    """The `fingerprint_of` the item's Details, which are stored apart. 0.1.0 wrote their own `fingerprint`."""

    @property
    def has_pages(self) -> bool:
        """Whether the file is a PDF. The other types have no pages."""
        return self.recipe.pageless_type is None

    @property
    def is_whole_paper(self) -> bool:
        """Whether the file can stand for the paper, which a supplement or the snapshot of an abstract cannot."""
        if self.recipe.method == "html":
            return not self.is_doubtful and self.word_count >= LEAST_WORDS_OF_A_PAPER
        return self.has_pages or self.recipe.method in ("jats", "epub")

    @property
    def is_named_as_notes(self) -> bool:
        """Whether it is a file that people write, named like `My notes.docx`, for which the user has not vouched."""
        if self.recipe.method not in ("docx", "text", "markdown") or self.identity_status == "manual_accepted":
            return False
        return bool(_NAME_OF_NOTES.match(self.item.file_name.replace("_", " ")))

    @property
    def is_doubtful(self) -> bool:
        """Whether the PDF may be another paper than the one that its Zotero item describes."""
        return self.identity_status in ("unverified", "possible_mismatch")

    @property
    def has_text(self) -> bool:
        """Whether any of the text can be searched and read. A scan has none before OCR."""
        return self.word_count > 0 and self.shortcoming not in ("no_text", "unusable_text")

    def to_json(self) -> str:
        """Return the record as it is stored."""
        return json.dumps(self, default=vars, ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "IndexedPdf":
        """Read a record that `to_json` wrote."""
        fields = from_json(text)
        fields["item"] = Item(**fields["item"])
        fields["recipe"] = Recipe(**fields["recipe"])
        return cls(**fields)


@dataclass(frozen=True)
class Failure:
    """Why a PDF's present file is not in the index."""

    reason: str
    """A key of REASONS."""
    pdf_state: str = ""


def fingerprint_of(record: object) -> str:
    """Return a short hash of a dataclass. Each sync takes two for every file, for which `json` is too slow."""
    values = [getattr(value, "__dict__", value) for value in vars(record).values()]
    return xxh3_64_hexdigest(to_json(values))[:_FINGERPRINT_DIGITS]


def pack(value: object) -> bytes:
    """Return the value as compressed JSON. A dataclass is written as its fields."""
    text = json.dumps(value, default=vars, separators=(",", ":"))
    compressor = zlib.compressobj(zdict=_COMMON_TEXT)
    return compressor.compress(text.encode("ascii")) + compressor.flush()


def unpack(packed: bytes) -> Any:
    """Return the JSON value that `pack` compressed."""
    decompressor = zlib.decompressobj(zdict=_COMMON_TEXT)
    text = decompressor.decompress(packed)
    if not decompressor.eof:
        raise zlib.error("The packed value is cut short.")
    return json.loads(text.decode("ascii"))
