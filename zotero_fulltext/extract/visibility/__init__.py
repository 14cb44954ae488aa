"""Mark the text of a page that nobody can see, so that it is not taken for the paper's.

Colours, sizes and shapes settle most pages. Where they leave doubt, that part of the page is drawn with its text and
without, and a character is seen if it makes a difference. An em is the font's size.
"""

from itertools import pairwise

from zotero_fulltext.extract.artwork import Rectangle
from zotero_fulltext.extract.placed import Character, PlacedText, mark_with_followers
from zotero_fulltext.extract.spans import CLIPS, COVERED, HIDDEN, OPAQUE, PAINTED
from zotero_fulltext.extract.text_layer import bounding_box, overlap
from zotero_fulltext.extract.visibility.covers import covered_characters
from zotero_fulltext.extract.visibility.pixels import PagePictures
from zotero_fulltext.extract.visibility.scans import scanned_text
from zotero_fulltext.extract.visibility.suspects import Backdrop, is_plain_print, suspect_lines

_MARGIN_POINTS = 12
_MANY_LINES = 8
_LONGEST_LOGO_CHARS = 20
# Drawing a scanned page can take a second, so a book's text layer is believed. Its quotes are flagged as OCR anyway.
_MAX_SCANNED_PAGES_TO_DRAW = 30
# A letter in the colour of the paper is seen on a dark sign, such as ●, which makes this share of its place dark.
# Another letter that only crosses it gives less.
_DARK_SIGN_SHARE = 0.65
# Where two boxes meet, up to a quarter of the ink under them shows through their seam.
_SEAM_CONTRAST = 80
_SMALL_PRINT_POINTS = 5
# A letter as large as this is a picture in itself, and dear to draw.
_LARGEST_TEXT_POINTS = 150


def mark_hidden(text: PlacedText) -> bool:
    """Mark the page's hidden text, and return whether the page is to count as read by OCR.

    Text that cannot be seen is kept where it stands for the writing in a picture. The page then counts so, unless
    that is only a few letters, as of a logo.
    """
    backdrop = Backdrop(text)
    if text.layer.page.parent.page_count > _MAX_SCANNED_PAGES_TO_DRAW and _looks_scanned(text, backdrop):
        return True
    suspects = {index for index in suspect_lines(text, backdrop) if text.places[index].size < _LARGEST_TEXT_POINTS}
    if not suspects:
        return False
    area = bounding_box((text.layer.lines[index]["bbox"] for index in suspects), _MARGIN_POINTS)
    pictures = PagePictures(text.layer.upright, area)
    characters = text.characters(suspects - _plainly_seen(suspects, text, pictures))
    inked = [each for each in characters if each.has_own_ink and not each.marks and each.em < _LARGEST_TEXT_POINTS]
    unseen = {character for character in inked if not _is_seen(character, pictures, text.layer.outlined, backdrop)}
    unseen -= _points_among_seen(inked, unseen, backdrop)
    covered = covered_characters(text, backdrop, inked, unseen)
    unseen |= covered
    if not unseen:
        return False
    return _mark_all_but_scanned(characters, unseen, covered, text, pictures)


def _plainly_seen(suspects: set[int], text: PlacedText, pictures: PagePictures) -> set[int]:
    """Return the lines that one look shows to be whole. That pays only where there are many."""
    if len(suspects) < _MANY_LINES:
        return set()
    lines = text.layer.lines
    plain = [index for index in suspects if is_plain_print(lines[index], text.layer)]
    return {index for index in plain if pictures.shows_all_text(Rectangle(*lines[index]["bbox"]))}


def _mark_all_but_scanned(
    characters: list[Character],
    unseen: set[Character],
    covered: set[Character],
    text: PlacedText,
    pictures: PagePictures,
) -> bool:
    """Mark the unseen characters that stand for no writing, and return whether the others make the page OCR."""
    total = sum(len("".join(span["text"].split())) for line in text.layer.lines for span in line["spans"])
    scanned = scanned_text([each for each in characters if each in unseen], pictures.without_text, total)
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


def _is_seen(character: Character, pictures: PagePictures, outlined: list[Rectangle], backdrop: Backdrop) -> bool:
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
    solid_covers = [shape for shape in backdrop.over.get(character.line, ()) if shape["alpha"] == OPAQUE]
    is_black_letter = character.text.isalnum() and not span["color"] and character.em >= _SMALL_PRINT_POINTS
    return pictures.has_ink(core, _SEAM_CONTRAST if is_black_letter and len(solid_covers) > 1 else 0)


def _points_among_seen(characters: list[Character], unseen: set[Character], backdrop: Backdrop) -> set[Character]:
    """Return the unseen signs that follow a seen character of their span, with nothing over their line.

    On a picture, a decimal point may happen to lie on a spot of its own colour.
    """
    return {
        sign
        for before, sign in pairwise(characters)
        if sign in unseen and before not in unseen and sign.span is before.span
        if not sign.text.isalnum() and sign.line not in backdrop.over
    }
