"""Studies, the papers that report them, and which of them the review includes."""

from collections.abc import Collection, Sequence

from citeproof.review.papers import ensure_paper
from citeproof.review.results import applying
from citeproof.rules.paper_ref import PaperRef
from citeproof.store.history import Row
from citeproof.store.review_file import Reader, ReviewFile
from citeproof_shared.errors import UserError
from citeproof_shared.folding import normalize_name

PRIMARY = "primary"
"""The reviewer whose decisions are the consensus."""
NOT_INCLUDED = "This paper is not among the studies included at full text."
_EVER_INCLUDED = "select paper_id from current_screening where stage = 'full_text' and decision = 'include'"


class Studies:
    """A paper that is linked to none is a study by itself."""

    def __init__(self, reader: Reader, reviewer: str | None = None) -> None:
        self._names: dict[int, str] = reader.pairs("select paper_id, study from current_study_links")
        self.included = _included(reader, reviewer)
        """The references of the included papers, by id."""

    def name(self, paper_id: int) -> str | None:
        return self._names.get(paper_id)

    def of(self, paper_id: int) -> int | str:
        return self._names.get(paper_id, paper_id)

    def count(self, paper_ids: Collection[int]) -> int:
        return len(set(map(self.of, paper_ids)))

    def lacking(self, paper_ids: Collection[int]) -> list[str]:
        """The included papers whose study is reported by none of these."""
        covered = set(map(self.of, paper_ids))
        return [paper_ref for paper_id, paper_ref in self.included.items() if self.of(paper_id) not in covered]

    def outside(self, rows: Sequence[Row]) -> list[str]:
        """The papers of these rows that are not included."""
        return sorted({row["paper_ref"] for row in rows if row["paper_id"] not in self.included})


def is_included(reader: Reader, paper_id: int) -> bool:
    return bool(_included(reader, None, paper_id))


def _included(reader: Reader, reviewer: str | None, paper_id: int | None = None) -> dict[int, str]:
    """Before any consensus, anyone's include counts."""
    if reviewer is None and reader.row("select 1 from current_screening where reviewer = ? limit 1", PRIMARY):
        reviewer = PRIMARY
    # The plus signs keep SQLite from going by way of every decision of the reviewer or the stage.
    return reader.pairs(
        "select paper_id, paper_ref from current_screening where +stage = 'full_text' "
        f"and (?1 is null or +reviewer = ?1) and paper_id in ({'?2' if paper_id else _EVER_INCLUDED}) "
        "group by paper_id, reviewer having min(decision = 'include') order by paper_ref",
        reviewer,
        *[paper_id] * bool(paper_id),
    )


def link_study(file: ReviewFile, refs: Sequence[PaperRef], study: str | None = None) -> Row:
    """Linking is transitive: a paper brings along the papers that it is already linked with."""
    with file.writing() as writer:
        papers = {paper.id: paper for paper in (ensure_paper(writer, ref) for ref in refs)}
        if len(papers) < 2 and not study:
            raise UserError("invalid_paper_refs", "paper_refs must name two different papers, unless study is given.")
        links = writer.rows("select * from current_study_links order by id")
        touched = [
            link
            for link in links
            if link["paper_id"] in papers or normalize_name(link["study"]) == normalize_name(study)
        ]
        joined = list(dict.fromkeys(link["study"] for link in touched))
        name = study or next(iter(joined), None) or _unused(next(iter(papers.values())).ref, links)
        for link in links:
            if link["study"] in joined:
                papers.pop(link["paper_id"], None)
                if link["study"] != name:
                    writer.record("study_links", {"study": name}, link)
        for paper in papers.values():
            writer.record("study_links", paper.columns | {"study": name})
        members = writer.rows("select * from current_study_links where study = ? order by id", name)
        studies = Studies(writer)
    outside = studies.outside(members)
    cautions = {
        f"These were separate studies, and are now one: {', '.join(joined)}.": len(joined) > 1,
        f"Not included at full text, so not counted as reports: {', '.join(outside)}.": outside,
    }
    return {
        "study": name,
        "papers": [{"link_id": link["id"], "paper_ref": link["paper_ref"]} for link in members],
        "studies_included": studies.count(studies.included),
        "reports_included": len(studies.included),
        "warnings": applying(cautions),
    }


def _unused(name: str, links: list[Row]) -> str:
    """A study keeps its first paper's name even after that paper is unlinked."""
    taken = {normalize_name(link["study"]) for link in links}
    return next(
        n for n in (name, *(f"{name} ({i})" for i in range(2, len(taken) + 2))) if normalize_name(n) not in taken
    )


def study_links(reader: Reader) -> list[Row]:
    return reader.rows("select id as link_id, study, paper_ref from current_study_links order by study, id")
