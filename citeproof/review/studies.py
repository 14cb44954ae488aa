"""Studies, the papers that report them, and which of them the review includes."""

from collections.abc import Collection, Sequence

from citeproof.model.screening import StudyLink, StudyLinkResult
from citeproof.review.papers import Paper, PaperColumns, ensure_paper
from citeproof.rules.paper_ref import PaperRef
from citeproof.store.review_file import Reader, ReviewFile, Writer
from citeproof.store.rows import StudyLinkRow
from citeproof_shared.errors import UserError
from citeproof_shared.folding import normalize_name

PRIMARY = "primary"
"""The reviewer whose decisions are the consensus."""
NOT_INCLUDED = "This paper is not among the studies included at full text."

_INCLUDED_BY_ANYONE = "select paper_id from current_screening where stage = 'full_text' and decision = 'include'"
# The plus signs keep SQLite from going by way of every decision of the reviewer or the stage.
_INCLUDED_AMONG = """
    select paper_id, paper_ref from current_screening
    where +stage = 'full_text' and (?1 is null or +reviewer = ?1) and paper_id in ({papers})
    group by paper_id, reviewer having min(decision = 'include') order by paper_ref
"""


def study_names(reader: Reader) -> dict[int, str]:
    """Return the study of each paper that is linked to one, by the paper's id."""
    return reader.pairs("select paper_id, study from current_study_links")


class Studies:
    """The studies of a review. A paper that is linked to none is a study by itself."""

    def __init__(self, reader: Reader, reviewer: str | None = None) -> None:
        self._names = study_names(reader)
        if reviewer is None:
            reviewer = _deciding_reviewer(reader)
        self.included: dict[int, str] = reader.pairs(_INCLUDED_AMONG.format(papers=_INCLUDED_BY_ANYONE), reviewer)
        """The references of the included papers, by id."""

    def name(self, paper_id: int) -> str | None:
        """Return the name of the study that a paper is linked to, if any."""
        return self._names.get(paper_id)

    def of(self, paper_id: int) -> int | str:
        """Return what all reports of a paper's study have in common: its name, or else the paper's own id."""
        return self._names.get(paper_id, paper_id)

    def count(self, paper_ids: Collection[int]) -> int:
        """Count the studies that these papers report."""
        return len({self.of(paper_id) for paper_id in paper_ids})

    def lacking(self, paper_ids: Collection[int]) -> list[str]:
        """Return the included papers whose study is reported by none of these."""
        covered = {self.of(paper_id) for paper_id in paper_ids}
        return [paper_ref for paper_id, paper_ref in self.included.items() if self.of(paper_id) not in covered]

    def outside(self, rows: Sequence[PaperColumns]) -> list[str]:
        """Return the papers of these rows that are not included."""
        return sorted({row["paper_ref"] for row in rows if row["paper_id"] not in self.included})


def is_included(reader: Reader, paper_id: int) -> bool:
    """Return whether the review includes this paper at full text."""
    return bool(reader.pairs(_INCLUDED_AMONG.format(papers="?2"), _deciding_reviewer(reader), paper_id))


def _deciding_reviewer(reader: Reader) -> str | None:
    """Return `primary` once there is a consensus. Before that it is None, and anyone's include counts."""
    has_consensus = reader.column("select 1 from current_screening where reviewer = ? limit 1", PRIMARY)
    return PRIMARY if has_consensus else None


def link_study(file: ReviewFile, refs: Sequence[PaperRef], study: str | None = None) -> StudyLinkResult:
    """Mark papers as reports of one study. A paper brings along the papers that it is already linked with."""
    with file.writing() as writer:
        papers: dict[int, Paper] = {}
        warnings: list[str] = []
        for ref in refs:
            paper = ensure_paper(writer, ref)
            warnings += paper.warnings
            papers[paper.id] = paper
        if len(papers) < 2 and not study:
            raise UserError("invalid_paper_refs", "paper_refs must name two different papers, unless study is given.")
        name, joined = _save_links(writer, papers, study)
        links = writer.select(StudyLinkRow, "select * from current_study_links where study = ? order by id", name)
        studies = Studies(writer)
    if len(joined) > 1:
        warnings.append(f"These were separate studies, and are now one: {', '.join(joined)}.")
    not_included = studies.outside(links)
    if not_included:
        warnings.append(f"Not included at full text, so not counted as reports: {', '.join(not_included)}.")
    return {
        "study": name,
        "papers": [{"link_id": link["id"], "paper_ref": link["paper_ref"]} for link in links],
        "studies_included": studies.count(studies.included),
        "reports_included": len(studies.included),
        "warnings": warnings,
    }


def _save_links(writer: Writer, papers: dict[int, Paper], study: str | None) -> tuple[str, list[str]]:
    """Link the papers. Return the study's name, and the names of the earlier studies that it takes in."""
    links = writer.select(StudyLinkRow, "select * from current_study_links order by id")
    joined = _studies_to_join(links, papers, study)
    if study:
        name = study
    elif joined:
        name = joined[0]
    else:
        first_paper = next(iter(papers.values()))
        name = _unused_name(first_paper.ref, links)
    for link in links:
        if link["study"] in joined and link["study"] != name:
            writer.record("study_links", {"study": name}, link)
    already_linked = {link["paper_id"] for link in links}
    for paper in papers.values():
        if paper.id not in already_linked:
            writer.record("study_links", {**paper.columns, "study": name})
    return name, joined


def _studies_to_join(links: Sequence[StudyLinkRow], paper_ids: Collection[int], study: str | None) -> list[str]:
    """Return the studies that have one of these papers, or this name in any letter case."""
    wanted_name = normalize_name(study)
    names = []
    for link in links:
        if link["paper_id"] in paper_ids or normalize_name(link["study"]) == wanted_name:
            names.append(link["study"])
    return list(dict.fromkeys(names))


def _unused_name(paper_ref: str, links: Sequence[StudyLinkRow]) -> str:
    """Name a study after its first paper. Another study keeps that name even after the paper is unlinked from it."""
    taken = {normalize_name(link["study"]) for link in links}
    name = paper_ref
    number = 1
    while normalize_name(name) in taken:
        number += 1
        name = f"{paper_ref} ({number})"
    return name


def study_links(reader: Reader) -> list[StudyLink]:
    """Return every link between a paper and a study, study by study."""
    query = "select id as link_id, study, paper_ref from current_study_links order by study, id"
    return reader.select(StudyLink, query)
