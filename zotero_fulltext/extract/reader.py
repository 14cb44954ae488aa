"""Read a page's spans into lines, in the order in which the PDF draws them."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import pymupdf

from zotero_fulltext.extract.characters import tidy
from zotero_fulltext.extract.fonts.glyphs import GlyphRepair
from zotero_fulltext.extract.justified import close_loose_lines
from zotero_fulltext.extract.lines import Line, Page

# Never TEXT_DEHYPHENATE: it turns a range broken at the line's end into one number.
_STRICT = pymupdf.TEXT_PRESERVE_WHITESPACE | pymupdf.TEXT_MEDIABOX_CLIP
_WITH_CODES = _STRICT | pymupdf.TEXT_USE_CID_FOR_UNKNOWN_UNICODE
# Bits of a span's char_flags.
_INFERRED_SPACE, _PAINTED, _HAS_CODES = 4 | 512, 16 | 32, 128
_CELL_GAP = 0.75
_TAG_OR_IMAGE = re.compile(r"<(?=[/!]?[A-Za-z-][^<>]*>)|!(?=\[)")
_BOLD = re.compile(r"bold|black|heavy|demi|semib|smbd|medi\b|[-.](?:Bd|B|BI|Md)(?![a-z])|CMBX", re.IGNORECASE)
_ITALIC = re.compile(r"ital|obli|(?:It|[-.]B?I)(?![a-z])")
_MATH = re.compile(r"CMEX|Maths?_?Extension|AdvP4C4E46|MTEX|CambriaMath|MathExt|STIXSize", re.IGNORECASE)


@dataclass(slots=True)
class _Run:
    text: str
    font: str
    flags: int
    size: float
    x0: float
    x1: float
    y: float


def plain_text(page: pymupdf.Page, stretch: float) -> str:
    """The page's characters as they come, at a fraction of the cost of its lines."""
    text: str = _text_page(page, _frame(page, stretch)[1], _STRICT).extractText()
    return text


def _frame(page: pymupdf.Page, stretch: float = 1) -> tuple[pymupdf.Rect, pymupdf.Matrix]:
    """The page without its rotation, and the matrix that takes it there and widens it."""
    if not page.rotation:
        return page.rect, pymupdf.Matrix(stretch, 0, 0, 1 / stretch, 0, 0)
    unturn = pymupdf.Matrix(-page.rotation)
    upright = page.rect * unturn
    return upright, unturn * pymupdf.Matrix(stretch, 0, 0, 1 / stretch, -upright.x0 * stretch, -upright.y0 / stretch)


def read_page(page: pymupdf.Page, number: int) -> Page:
    upright, matrix = _frame(page)
    result = Page(number, upright.width, upright.height, [])
    lines = _text_lines(page, matrix, _WITH_CODES)
    glyphs = GlyphRepair(page, lines, lambda: _text_lines(page, matrix, _STRICT))
    runs: list[_Run] = []
    drawn: dict[str, _Run] = {}
    fonts = set()
    turn = unpainted = 0
    for line in lines:
        dx, dy = line["dir"]
        line_turn = 0 if dx > 0.7 else 1 if dy < -0.7 else 2 if dx < -0.7 else 3
        unpainted += not line["spans"][0]["char_flags"] & _PAINTED
        for run in _runs(line, line_turn, glyphs):
            twin, drawn[run.text] = drawn.get(run.text), run
            if twin and -run.size < twin.y - run.y < run.size and not _trim_overprint(run, twin):
                continue
            if runs and -run.size < runs[-1].y - run.y < run.size and not _trim_overprint(run, runs[-1]):
                continue
            if runs and (line_turn != turn or not _follows(runs[-1], run)):
                result.lines.append(_line(runs, number, turn))
                runs = []
            runs.append(run)
            fonts.add(run.font)
            turn = line_turn
    if runs:
        result.lines.append(_line(runs, number, turn))
    result.has_math = any(map(_MATH.search, fonts))
    # A scanner lays its reading over the page's picture as text that is never painted.
    result.is_ocr = 2 * unpainted > len(result.lines) > 0
    result.lines = close_loose_lines(result.lines)
    return result


def _text_lines(page: pymupdf.Page, matrix: pymupdf.Matrix, flags: int) -> list[dict[str, Any]]:
    blocks = _text_page(page, matrix, flags).extractDICT()["blocks"]
    return [line for block in blocks for line in block.get("lines", ()) if line["spans"]]


def _text_page(page: pymupdf.Page, matrix: pymupdf.Matrix, flags: int) -> pymupdf.TextPage:
    """The page's content and form fields. `get_textpage` would add what a reader has typed as an annotation."""
    mupdf = pymupdf.mupdf
    frame = mupdf.FzMatrix(matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f)
    text = mupdf.FzStextPage(mupdf.fz_transform_rect(mupdf.fz_bound_page(page.this), frame))
    device = mupdf.fz_new_stext_device(text, mupdf.FzStextOptions(flags))
    mupdf.fz_run_page_contents(page.this, device, frame, mupdf.FzCookie())
    mupdf.fz_run_page_widgets(page.this, device, frame, mupdf.FzCookie())
    mupdf.fz_close_device(device)
    return pymupdf.TextPage(text)


def _runs(line: dict[str, Any], turn: int, glyphs: GlyphRepair) -> list[_Run]:
    """Spans of one style joined up; many PDFs make a span of every word and every space."""
    runs: list[_Run] = []
    last, ends_at_x1 = None, False
    for span in line["spans"]:
        text, flags = span["text"], span["char_flags"]
        if text == " " and not flags & _HAS_CODES:
            if last:
                last.text += text
            continue
        font = span["font"]
        if flags & _HAS_CODES and not (text == " " and flags & _INFERRED_SPACE):
            text = glyphs.decode(line, span)
        elif text != " " and (font not in glyphs.text_fonts or not text.isprintable()):
            text = glyphs.repair(text, font)
        if not text or text.isspace():
            if last:
                last.text += text
            continue
        left, top, right, bottom = span["bbox"]
        x, y = span["origin"]
        if turn:
            left, right, y = ((-bottom, -top, x), (-right, -left, -y), (top, bottom, -x))[turn - 1]
        size = span["size"]
        gap = left - last.x1 if last else 0
        if last and -0.07 * size < gap < 0.07 * size and ends_at_x1:
            last.text = last.text.rstrip()  # A space that takes no room: it would make `30 0 0` of 3000.
        ends_at_x1 = not text[-1].isspace()
        if last and last.font == font and last.size == size and last.y == y and gap < _CELL_GAP * size:
            last.text += text
            last.x1 = right
        else:
            last = _Run(text, font, span["flags"], size, left, right, y)
            runs.append(last)
    return runs


def _trim_overprint(run: _Run, earlier: _Run) -> str:
    """Cut what `run` draws again on top of `earlier`, and return the rest. Faked bold must not make 1515 of 15."""
    overlap = earlier.x1 - run.x0
    if overlap > 0.2 * run.size and abs(earlier.y - run.y) < 0.1 * run.size and run.x1 > earlier.x1 - 0.1 * run.size:
        under = earlier.text.rstrip()
        repeated = next((n for n in range(min(len(run.text), 200), 0, -1) if under.endswith(run.text[:n])), 0)
        is_whole = repeated == len(run.text.rstrip()) and run.x1 < earlier.x1 + 0.1 * run.size
        if is_whole or (repeated < len(run.text.rstrip()) and 0.2 < overlap / (repeated or 1e-9) / run.size < 1.1):
            run.text, run.x0 = run.text[repeated:], earlier.x1
    return run.text.strip()


def _follows(before: _Run, run: _Run) -> bool:
    size = before.size if before.size > run.size else run.size
    if abs(run.y - before.y) >= 0.7 * size or run.x0 - before.x1 >= _CELL_GAP * size:
        return False
    near = -size < run.x0 - before.x1 or before.x0 <= run.x0 < before.x1 <= run.x1 + size
    level = 0.3 if abs(before.size - run.size) < 0.1 * size and min(len(before.text), len(run.text)) > 3 else 0.7
    # A tiny exponent belongs to its line. The line beside a drop capital is as much smaller, and does not.
    smallest = 0.3 if (run if run.size < before.size else before).text.strip().isdigit() else 0.4
    return near and abs(run.y - before.y) < level * size and min(before.size, run.size) > smallest * size


def _line(runs: list[_Run], page: int, turn: int) -> Line:
    main, mixed = runs[0], False
    if len(runs) == 1:
        text = escaped(main.text) if ">" in main.text or "!" in main.text else main.text
    else:
        main = _main_run(runs)
        worded = {_style(run.font, run.flags)[1:] for run in runs if len(run.text) > 3 and run.size > 0.85 * main.size}
        mixed = bool(worded - {_style(main.font, main.flags)[1:]})
        text = _marked_up(runs, main)
    font, _, bold, italic = _style(main.font, main.flags)
    x1 = main.x1 if main.x1 > runs[-1].x1 else runs[-1].x1
    return Line(tidy(text).strip(), page, turn, runs[0].x0, x1, main.y, round(main.size, 1), font, bold, italic, mixed)


def _main_run(runs: list[_Run]) -> _Run:
    """The run that gives the line its size and baseline: the longest, unless that is raised or lowered."""
    longest = max(runs, key=lambda run: len(run.text))
    larger = [r for r in runs if 0.87 * r.size > longest.size and abs(r.y - longest.y) > 0.1 * r.size]
    return max(larger, key=lambda run: len(run.text)) if larger and len(longest.text) < 30 else longest


def _marked_up(runs: list[_Run], main: _Run) -> str:
    """Raised and lowered runs get tags, so that 10⁶ is not 106 and a citation mark is not a digit."""
    groups: list[list[str]] = []
    before: _Run | None = None
    for run in runs:
        rise = (main.y - run.y) / main.size if main.size else 0
        small = run.size < 0.92 * main.size
        raised = rise > 0.15 if small else rise > 0.28 and run.text.strip().lstrip("-−–").isdigit()
        tag = "sup" if raised else "sub" if small and rise < -0.08 else ""
        same_group = before is not None and groups[-1][0] == tag
        # Digits on different baselines, or on top of each other, are never one number.
        apart = before and (abs(run.y - before.y) > 0.2 * run.size or before.x1 - run.x0 > 0.4 * run.size)
        stacked = before and same_group and apart and before.text[-1].isdigit() and run.text[0].isdigit()
        space = " " if before and (stacked or run.x0 - before.x1 > 0.17 * main.size) else ""
        if same_group:
            groups[-1][1] += space + run.text
        else:
            groups.append([tag, space + run.text])
        before = run
    return "".join(_tagged(tag, escaped(text)) for tag, text in groups)


def _tagged(tag: str, text: str) -> str:
    inner = text.strip()
    if tag == "sup" and inner in ("◦", "∘", "○"):
        return text.replace(inner, "°")
    return text.replace(inner, f"<{tag}>{inner}</{tag}>") if tag and inner not in ("®", "™", "°", "′") else text


def escaped(text: str) -> str:
    """The paper's own text must never turn into markup."""
    return _TAG_OR_IMAGE.sub(r"\\\g<0>", text) if ">" in text or "![" in text else text


@lru_cache(maxsize=1024)
def _style(font: str, flags: int) -> tuple[str, str, bool, bool]:
    """The typeface, its family, and whether it is bold and italic."""
    # A large font is cut into many Type 3 fonts, which have no name but their object's number.
    typeface = "Type3" if font.startswith("Type3 (") else font
    bold = flags & pymupdf.TEXT_FONT_BOLD or _BOLD.search(font)
    return typeface, typeface[:12], bool(bold), bool(flags & pymupdf.TEXT_FONT_ITALIC or _ITALIC.search(font))
