"""Papers and stages as figures and tables name them."""

from dataclasses import dataclass

STAGE_NAMES = {"title_abstract": "title and abstract", "full_text": "full text"}


@dataclass(frozen=True)
class Label:
    name: str
    """Such as `Gnome 2021`, or else its paper_ref."""
    title: str
    doi: str
    study: str | None
    """If it is linked to one."""
    is_retracted: bool
    """As Crossref or Zotero has said."""
    is_included: bool
    """Also where nothing has been screened."""

    def __str__(self) -> str:
        return self.name if self.study in (None, self.name) else f"{self.name} ({self.study})"


Labels = dict[str, Label]
"""By paper_ref."""
