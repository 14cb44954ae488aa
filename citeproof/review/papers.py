"""The papers of a review. Every row refers to a paper by its id, so that its names can be joined later."""

from citeproof.rules.identity import PaperRef
from citeproof.store.history import Row
from citeproof.store.review_file import Reader, Writer


def find_paper(reader: Reader, ref: PaperRef) -> Row | None:
    return reader.row("select p.* from papers p join paper_aliases a on a.paper_id = p.id where alias = ?", ref.alias)


def ensure_paper(writer: Writer, ref: PaperRef) -> Row:
    if paper := find_paper(writer, ref):
        return paper
    paper = writer.save("papers", {"paper_ref": str(ref)})
    writer.save("paper_aliases", {"alias": ref.alias, "paper_id": paper["id"]})
    return paper


def included_papers(reader: Reader) -> dict[int, str]:
    """The references of the papers included at full text, by id. The primary reviewer's decision is the consensus."""
    rows = reader.rows(
        """
        select distinct paper_id, paper_ref from screening
        where stage = 'full_text' and decision = 'include'
          and (reviewer = 'primary' or not exists (select 1 from screening where reviewer = 'primary'))
        order by paper_ref
        """
    )
    return {row["paper_id"]: row["paper_ref"] for row in rows}
