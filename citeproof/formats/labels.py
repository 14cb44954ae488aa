"""Papers and stages as figures and tables name them, and what these say beside a row."""

from collections.abc import Iterable
from dataclasses import dataclass

from citeproof.model.proofs import ShownFinding

STAGE_NAMES = {"title_abstract": "title and abstract", "full_text": "full text"}


@dataclass(frozen=True)
class Label:
    """How one paper is shown."""

    name: str
    """A name such as `Gnome 2021`, or else its paper_ref."""
    title: str
    doi: str
    study: str | None
    """The study that it is linked to, if any."""
    is_retracted: bool
    """Crossref or Zotero has said so."""
    is_included: bool
    """Whether the review includes the paper. Before any screening, every paper counts as included."""

    def __str__(self) -> str:
        return self.name if self.study in (None, self.name) else f"{self.name} ({self.study})"

    @property
    def warnings(self) -> list[str]:
        """What keeps the paper's rows out of an analysis, although they may be right."""
        return [] if self.is_included else ["paper not included"]


Labels = dict[str, Label]
"""The label of each paper, by its paper_ref."""


def study_names(labels: Labels) -> dict[str, str]:
    """Return what each paper's study is called, by its paper_ref. One that is not included says so."""
    names = {}
    for ref, label in labels.items():
        name = label.study or label.name
        names[ref] = name if label.is_included else f"{name} (paper not included)"
    return names


def unconfirmed(rows: Iterable[ShownFinding]) -> list[str]:
    """Return what could not be confirmed about these rows. It is shown without alarm, and is no flag."""
    for row in rows:
        source = row["source"]
        if source and source["kind"] == "library" and source["identity"] == "unconfirmed":
            return ["PDF not confirmed as this paper"]
    return []
