"""Mark the text of a page that nobody can see, so that it is not taken for the paper's.

Colours, sizes and shapes settle most pages. Where they leave doubt, that part of the page is drawn with its text and
without, and a character is seen if it makes a difference. An em is the font's size.
"""

from zotero_fulltext.extract.artwork import Rectangle
from zotero_fulltext.extract.placed import Character, PlacedText, mark_with_followers
from zotero_fulltext.extract.spans import CLIPS, COVERED, HIDDEN, PAINTED
from zotero_fulltext.extract.text_layer import bounding_box
from zotero_fulltext.extract.visibility.covers import covered_characters
from zotero_fulltext.extract.visibility.pixels import PagePictures
from zotero_fulltext.extract.visibility.scans import scanned_text
from zotero_fulltext.extract.visibility.suspects import Backdrop, is_plain_print, overlap, suspect_lines

_MARGIN_POINTS = 12
_MANY_LINES = 8
_LONGEST_LOGO_CHARS = 20
# Drawing a scanned page can take a second, so a book's text layer is believed. Its quotes are flagged as OCR anyway.
_MAX_SCANNED_PAGES_TO_DRAW = 30
# A letter in the colour of the paper is seen on a dark sign, such as ●, which makes this share of its place dark.
# Another letter that only crosses it gives less.
_DARK_SIGN_SHARE = 0.65


def mark_hidden(text: PlacedText) -> bool:
    """Mark the page's hidden text, and return whether the page is to count as read by OCR.

    Text that cannot be seen is kept where it stands for the writing in a picture. The page then counts so, unless
    that is only a few letters, as of a logo.
    """
    backdrop = Backdrop(text)
    if text.layer.page.parent.page_count > _MAX_SCANNED_PAGES_TO_DRAW and _looks_scanned(text, backdrop):
        return True
    suspects = suspect_lines(text, backdrop)
    if not suspects:
        return False
    lines = text.layer.lines
    pictures = PagePictures(
        text.layer.upright, bounding_box((lines[index]["bbox"] for index in suspects), _MARGIN_POINTS)
    )
    if len(suspects) >= _MANY_LINES:
        plain = [index for index in suspects if is_plain_print(lines[index], text.layer)]
        suspects -= {index for index in plain if pictures.shows_all_text(Rectangle(*lines[index]["bbox"]))}
    characters = text.characters(suspects)
    inked = [character for character in characters if character.has_own_ink and not character.marks]
    unseen = {character for character in inked if not _is_seen(character, pictures, text.layer.outlined)}
    covered = covered_characters(text, backdrop, inked, unseen)
    unseen |= covered
    if not unseen:
        return False

    total = sum(len("".join(span["text"].split())) for line in text.layer.lines for span in line["spans"])
    scanned = scanned_text([character for character in inked if character in unseen], pictures.without_text, total)
    mark_with_followers(characters, unseen - scanned, HIDDEN)
    mark_with_followers(characters, covered - scanned, COVERED)
    has_number = any(character.text.isdigit() for character in scanned)
    return has_number or len(scanned) > min(_LONGEST_LOGO_CHARS, total / 2)


def _looks_scanned(text: PlacedText, backdrop: Backdrop) -> bool:
    """Return whether most of the page's lines are unpainted and stand where a picture does."""
    count = 0
    for index, line in enumerate(text.layer.lines):
        shapes = backdrop.under.get(index, []) + backdrop.over.get(index, [])
        if not line["spans"][0]["char_flags"] & PAINTED and any(not shape["alpha"] for shape in shapes):
            count += 1
    return 2 * count > len(text.layer.lines)


def _is_seen(character: Character, pictures: PagePictures, outlined: list[Rectangle]) -> bool:
    """Return whether text leaves ink in the character's place, and the character's own colour would."""
    span = character.span
    core = character.core
    if span["char_flags"] & CLIPS:
        return pictures.has_ink(core)
    if not span["char_flags"] & PAINTED or not span["alpha"]:
        return False
    is_faint = pictures.without_text.would_hide(core, span["color"], span["alpha"])
    if is_faint and not any(overlap(area, core) for area in outlined):
        return pictures.strong_ink_share(core) >= _DARK_SIGN_SHARE
    return pictures.has_ink(core)
