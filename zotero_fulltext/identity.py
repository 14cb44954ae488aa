"""Whether a PDF is the paper that its Zotero item describes. The answer is a warning, never a reason to skip."""

import re
import unicodedata
from collections import Counter

from rapidfuzz import fuzz

from citeproof_shared.folding import fold, normal_title
from zotero_fulltext.config import Config
from zotero_fulltext.conversions import Conversion
from zotero_fulltext.index.papers import IdentityStatus
from zotero_fulltext.zotero.attachments import Attachment, Item

_NOT_WORDS = re.compile(r"<sup>[^<]*</sup>|</?sub>|[\W_]+")
_DOI = re.compile(r"\b10\.\d{4,9}/\S")
_OWN_TITLE = re.compile(r"^# (.+)", re.MULTILINE)
_SUPPLEMENT = re.compile(r"\bsupplement(?:ary|al)?\b|appendix|supporting information|additional file")
_COMPANION = re.compile(r"protocol|checklist|analysis plan")


IDENTITY_SETTINGS = {"early_pages", "max_page_chars", "manually_accepted_attachment_keys", "manually_accepted_mappings"}
"""The config keys that the check reads."""


def check_identity(attachment: Attachment, markdown: str, conversion: Conversion, config: Config) -> IdentityStatus:
    item = attachment.item
    accepted = {(entry.attachment_key, entry.source_name) for entry in config.manually_accepted_mappings}
    if item.attachment_key in config.manually_accepted_attachment_keys:
        return "manual_accepted"
    if (item.attachment_key, attachment.file_name) in accepted:
        return "manual_accepted"
    if not item.parent_key or not markdown:
        return "unverified"
    pages = _early_pages(markdown, conversion, config)
    early = "\n".join([*pages, conversion.margin_text])
    if item.doi and _holds_doi(early.lower(), item.doi.lower()):
        return "verified"
    words = f" {_NOT_WORDS.sub(' ', fold(early))} "
    first_page = f" {_NOT_WORDS.sub(' ', fold(pages[0] + ' ' + conversion.margin_text))} "
    has_author = any(_has_name(first_page, name) for name in item.surnames[:3])
    title = "".join(_NOT_WORDS.sub(" ", fold(item.title)).split())
    title_score = fuzz.partial_ratio(title[:200], words.replace(" ", "")) if 0 < len(title) < len(words) else 0
    if title_score >= 88 and (has_author or (item.year and item.year in words) or len(title) >= 30):
        return "verified"
    if title_score < 70 and _is_another_paper(item, pages[0], conversion.margin_text, words, has_author):
        return "possible_mismatch"
    return "unverified"


def _early_pages(markdown: str, conversion: Conversion, config: Config) -> list[str]:
    page_map = conversion.page_map
    pages = [""] * min(config.early_pages, len(page_map.labels))
    for page, start, end in zip(page_map.pages, page_map.offsets, [*page_map.offsets[1:], None], strict=True):
        if page <= len(pages):
            pages[page - 1] += markdown[start:end]
    return [page[: config.max_page_chars] for page in pages]


def _holds_doi(text: str, doi: str) -> bool:
    """Whole, not as the start of a longer one. A line's end may have left a space in it."""
    for start in re.finditer(r"10\.\d{4}", text):
        found = re.match(rf"(?: ?\S){{{len(doi)}}}(?![a-z0-9])", text[start.start() : start.start() + 2 * len(doi)])
        if found and found[0].replace(" ", "") == doi:
            return True
    return False


def _has_name(words: str, surname: str) -> bool:
    name = " ".join(_NOT_WORDS.sub(" ", fold(surname)).split())
    return bool(name) and (f" {name} " if name.isascii() else name) in words


def _is_another_paper(item: Item, first_page: str, margins: str, words: str, has_author: bool) -> bool:
    """Lacking the item's title is not enough: so do a supplement and a translation."""
    own_title = _OWN_TITLE.search(first_page)
    heading = fold(own_title[1] if own_title else "")
    if _SUPPLEMENT.search(fold(first_page[:200])) or _script(item.title) != _script(first_page):
        return False
    if _DOI.search(f"{first_page} {margins}"):
        return bool(item.doi) or (bool(item.surnames) and not has_author)
    if _COMPANION.search(heading):
        return False
    telling = [word for word in normal_title(item.title).split() if len(word) > 4]
    shared = sum(f" {word} " in words for word in telling)
    return len(heading) >= 25 and bool(item.surnames) and not has_author and shared < 0.5 * len(telling)


def _script(text: str) -> str:
    scripts = Counter(unicodedata.name(c, "?").split()[0] for c in text[:600] if c.isalpha())
    return max(scripts, key=scripts.__getitem__, default="")
