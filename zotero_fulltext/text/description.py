"""What a file says of itself."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Description:
    """The work that a file holds, as far as the file tells. Missing values are empty."""

    title: str = ""
    doi: str = ""
    authors: list[str] = field(default_factory=list)
    """Each as `Family, Given` or as it is printed."""
    year: str = ""
    venue: str = ""
