"""Tell apart papers whose titles have the same words and other signs, such as `HER2+` and `HER2−`.

A title's `alias` has no signs, so a row of `paper_aliases` holds the whole title after it. A paper that an earlier
version stored has the bare alias, and its signs are unknown. The first signed title that is recorded for it claims it,
by adding such a row. The other signs then name another paper.
"""

from dataclasses import replace
from typing import NamedTuple

from citeproof.rules.paper_ref import PaperRef
from citeproof.rules.title_signs import SignDifference
from citeproof.store.review_file import Reader, Writer
from citeproof_shared.folding import title_key

# `}` follows `|`, so this is the bare alias and each one that a title follows.
_ALIASES = "select alias, paper_id from paper_aliases where alias >= ?1 and alias < ?1 || '}' order by id desc"
_STORED_TITLES = """
    select title from current_screening where paper_id = ?1 and title is not null
    union select title from records where id in (select record_id from papers where id = ?1)
"""


class _Named(NamedTuple):
    """The papers that go by the words and the year of one title."""

    by_title: dict[str, int]
    unsigned_id: int | None
    """The paper that was stored without regard to signs."""


def stored_alias(ref: PaperRef) -> str:
    """Return the alias under which a new paper is stored."""
    return f"{ref.alias}|{ref.value}" if ref.kind == "title" else ref.alias


def _named(reader: Reader, ref: PaperRef) -> _Named:
    papers: dict[str, int] = reader.pairs(_ALIASES, ref.alias)
    unsigned_id = papers.pop(ref.alias, None)
    by_title = {alias.rpartition("|")[2]: paper_id for alias, paper_id in papers.items()}
    return _Named(by_title, unsigned_id)


def paper_by_title(reader: Reader, ref: PaperRef) -> int | None:
    """Return the id of the paper that is stored under a title, or None if there is none."""
    by_title, unsigned_id = _named(reader, ref)
    for title, paper_id in by_title.items():
        if title == ref.value or ref.sign_difference(title) is SignDifference.NONE:
            return paper_id
    if unsigned_id is None:
        return None
    if unsigned_id in by_title.values():
        is_another = ref.has_signs
    else:
        is_another = SignDifference.OPPOSITE in map(ref.sign_difference, _stored_titles(reader, ref, unsigned_id))
    return None if is_another else unsigned_id


def _stored_titles(reader: Reader, ref: PaperRef, paper_id: int) -> list[str]:
    """Return the titles with these words that a reviewer or its record gave the paper. They may show its signs."""
    return [title for title in reader.column(_STORED_TITLES, paper_id) if title_key(title) == title_key(ref.value)]


def has_rival(reader: Reader, ref: PaperRef) -> bool:
    """Return whether a paper is stored under the same title with signs that contradict these."""
    return any(ref.sign_difference(title) > SignDifference.LOST for title in _named(reader, ref).by_title)


def with_known_signs(reader: Reader, ref: PaperRef, paper_id: int) -> PaperRef:
    """Return a paper's stored reference, with the signs that a claim or a reviewer's title has given it."""
    if ref.kind != "title":
        return ref
    titles = [title for title, named_id in _named(reader, ref).by_title.items() if named_id == paper_id]
    if not titles:
        titles = _stored_titles(reader, ref, paper_id)
    return replace(ref, written=titles[0]) if len(titles) == 1 else ref


def claim(writer: Writer, ref: PaperRef, paper_id: int) -> list[str]:
    """Note that a title with signs names this paper. Warn if the paper's earlier rows may be another's."""
    if not ref.has_signs:
        return []
    by_title, unsigned_id = _named(writer, ref)
    if any(ref.sign_difference(title) is SignDifference.NONE for title in by_title):
        return []
    writer.save("paper_aliases", {"alias": stored_alias(ref), "paper_id": paper_id})
    if paper_id != unsigned_id:
        return []
    titles = _stored_titles(writer, ref, paper_id)
    titles += writer.column("select title from current_records where title_alias = ?", ref.alias)
    if set(map(ref.sign_difference, titles)) == {SignDifference.NONE}:
        return []
    return [
        f"{ref} was taken for the paper that an earlier version stored under this title without its signs. "
        "If the earlier rows were about a title with other signs, record them again under that title, which is now "
        "a paper of its own. review_history shows any that this call replaced."
    ]
