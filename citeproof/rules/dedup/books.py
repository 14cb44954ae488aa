"""Tell apart the parts of a book, which often all carry the book's DOI and share its authors."""

import re

from citeproof.rules.dedup.entries import Entry, same_team
from citeproof.rules.dedup.sources import same_extent, same_pages
from citeproof.rules.dedup.titles import Likeness

_ENDS_IN_ISBN = re.compile(r"97[89](?:-?\d){10}(?:\.001\.0001)?$")  # Oxford adds `.001.0001` for a whole book.
_FRONT_OR_BACK_MATTER = re.compile(
    r"""
    (?:general|editors?|series|authors?)?
    (?: preface | foreword | introduction | prologue | frontmatter | (?:tableof)?contents | (?:listof)?contributors
      | acknowledge?ments? | conclusions? | epilogue | afterword | backmatter | appendix | glossary | index
      | bibliography | references | vorwort | einleitung | prefacio | prologo | introduccion | avantpropos
    )
    """,
    re.VERBOSE,
)


def are_parts_of_a_book(a: Entry, b: Entry, titles: Likeness) -> bool:
    """Return whether two records with one DOI, whose titles agree at least in part, are different parts of a book."""
    if titles >= Likeness.RESPELLED:
        # Each section of a book may have its own introduction.
        is_elsewhere = same_team(a, b) is False or same_pages(a.source, b.source) is False
        return is_elsewhere and _is_front_or_back_matter(a)
    if same_extent(a.source, b.source):
        return False
    if _is_front_or_back_matter(a) or _is_front_or_back_matter(b) or _ENDS_IN_ISBN.search(a.doi):
        return True
    if same_pages(a.source, b.source) is False and a.source.volume == b.source.volume:
        return True
    may_lack_subtitle = titles is Likeness.SHORTENED and a.title.long and b.title.long
    return not may_lack_subtitle and _may_be_chapter(a) and _may_be_chapter(b)


def _is_front_or_back_matter(entry: Entry) -> bool:
    return _FRONT_OR_BACK_MATTER.fullmatch(entry.title.letters) is not None


def _may_be_chapter(entry: Entry) -> bool:
    """Return whether the record names a work that it is part of, and that work has no volumes or issues."""
    source = entry.source
    return bool(source.journal) and not source.volume and not source.issues
