"""The papers of a review. Every row refers to a paper by its id, so that its names can be joined later."""

from citeproof.rules.identity import PaperRef
from citeproof.store.history import Row
from citeproof.store.review_file import Reader, Writer


def find_paper_id(reader: Reader, ref: PaperRef) -> int:
    """0, which no row has, for a paper that the review does not know."""
    ids: list[int] = reader.column("select paper_id from paper_aliases where alias = ?", ref.alias)
    return ids[0] if ids else 0


def ensure_paper(writer: Writer, ref: PaperRef) -> Row:
    """The columns by which a row names the paper."""
    paper = writer.row("select * from papers where id = ?", find_paper_id(writer, ref))
    if paper is None:
        paper = writer.save("papers", {"paper_ref": str(ref)})
        writer.save("paper_aliases", {"alias": ref.alias, "paper_id": paper["id"]})
    return {"paper_id": paper["id"], "paper_ref": paper["paper_ref"]}


def titles(reader: Reader) -> dict[int, str]:
    """The title that was last given for each paper, by any reviewer."""
    return reader.pairs("select paper_id, title from current_screening where title is not null order by position")
