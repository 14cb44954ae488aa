"""Any number of invented papers, with the words, phrases and sections of real ones.

Their sentences are drawn from the real papers' sections. Digits are shuffled, and a word that few real papers use is
replaced by one of the paper's own topic words, so that the vocabulary grows with the library as a real one does.
"""

import random
import re
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass

from zotero_fulltext.search.filters import SectionFilter
from zotero_fulltext.search.snippets import prose
from zotero_fulltext.text.outline import Outline

_SECTIONS = {
    "Abstract": 2000,
    "Introduction": 5000,
    "Methods": 11_000,
    "Results": 13_000,
    "Discussion": 9000,
    "Conclusion": 1000,
    "References": 8000,
}
_SYLLABLES = [onset + vowel for onset in "bdfgklmnprstvz" for vowel in "aeiou"]
_WORD = re.compile(r"[A-Za-z]{5,}")
_PARAGRAPH = re.compile(r"^[^#|\n].{40,}", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[a-z)\0][.?]) (?=[A-Z])")
_INVENTED_WORDS, _TOPIC_WORDS, _SOURCES_OF_A_PART = 500_000, 400, 2
_LINE = re.compile(r"(\S.{0,104})(?: |$)")
_STYLES, _TOP = {"#": ("B", 13), "##": ("B", 11)}, 770


@dataclass(frozen=True)
class Invented:
    key: str
    title: str
    authors: list[tuple[str, str]]
    year: int
    doi: str
    blocks: list[str]


def word(rank: int) -> str:
    """The lower the rank, the more papers use it."""
    return "".join(_SYLLABLES[rank // len(_SYLLABLES) ** place % len(_SYLLABLES)] for place in range(4)) + "x"


class Inventor:
    def __init__(self, real_texts: list[str]) -> None:
        spread = Counter(found for text in real_texts for found in set(_WORD.findall(text.lower())))
        self._sources: dict[str, list[list[list[str]]]] = defaultdict(list)
        """For each part, each real paper's sentences, split at the words that are to be replaced."""
        for text in real_texts:
            for part in map(str.lower, _SECTIONS):
                stretches = SectionFilter.parse(part).stretches(Outline(text))
                lines = [line for start, end in stretches for line in _PARAGRAPH.findall(text[start:end])]
                blanked = (
                    _WORD.sub(lambda m: m[0] if spread[m[0].lower()] > 2 else "\0", prose(line)) for line in lines
                )
                if sentences := [s.split("\0") for line in blanked for s in _SENTENCE_END.split(line)]:
                    self._sources[part].append(sentences)

    def paper(self, number: int) -> Invented:
        """About 50 KB, and the same for the same number."""
        draw = random.Random(number)
        topic = [word(int(_INVENTED_WORDS ** draw.random() ** 0.6)) for _ in range(_TOPIC_WORDS)]
        sources = {part: draw.choices(papers, k=_SOURCES_OF_A_PART) for part, papers in self._sources.items()}
        digits = str.maketrans("3456789", "".join(draw.sample("3456789", 7)))

        def sentence(part: str) -> str:
            first, *rest = draw.choice(draw.choice(sources[part]))
            text = first + "".join(topic[int(_TOPIC_WORDS ** draw.random()) - 1] + piece for piece in rest)
            return text.translate(digits)

        title = " ".join([topic[0].title(), *re.findall(r"\w+", sentence("abstract"))[:8], topic[1]])
        authors = [(draw.choice(topic).title(), draw.choice(topic).title()) for _ in range(draw.randint(1, 8))]
        doi, size = f"10.5555/invented.{number}", draw.uniform(0.6, 1.35)
        blocks = [f"# {title}", ", ".join(map(" ".join, authors)) + f". doi:{doi}"]
        for heading, characters in _SECTIONS.items():
            blocks.append(f"## {heading}")
            left = characters * size
            while left > 0:
                blocks.append(" ".join(sentence(heading.lower()) for _ in range(3 if heading == "References" else 5)))
                left -= len(blocks[-1])
        return Invented(f"P{number:07}", title, authors, 1990 + number % 35, doi, blocks)


def as_pdf(blocks: list[str]) -> bytes:
    """Written out directly, because a PDF library takes longer to typeset a paper than CiteProof does to read it."""
    pages: list[list[bytes]] = [[]]
    y = _TOP
    for block in blocks:
        font, size = _STYLES.get(block.partition(" ")[0], ("R", 9))
        for line in _LINE.findall(block.lstrip("# ")):
            if y < 70:
                pages.append([])
                y = _TOP
            text = line.encode("cp1252", "ignore").hex()
            pages[-1].append(f"BT /{font} {size} Tf 50 {y} Td <{text}> Tj ET".encode())
            y -= size + 2
        y -= 9
    typeface = "<</Type/Font/Subtype/Type1/Encoding/WinAnsiEncoding/BaseFont/Helvetica{}>>".format
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    shared = f"/MediaBox[0 0 595 842]/Resources<</Font<</R{typeface('')}/B{typeface('-Bold')}>>>>"
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]{shared}>>".encode()]
    for page in pages:
        content = zlib.compress(b"\n".join(page), 1)
        objects.append(b"<</Type/Page/Parent 2 0 R/Contents %d 0 R>>" % (len(objects) + 2))
        objects.append(b"<</Length %d/Filter/FlateDecode>>stream\n%b\nendstream" % (len(content), content))
    pdf, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(pdf)
        pdf += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    return pdf + table + b"trailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (len(objects) + 1, len(pdf))
