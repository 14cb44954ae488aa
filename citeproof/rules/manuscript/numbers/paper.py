"""A cited paper's text, prepared for looking up numbers and words."""

from collections.abc import Sequence

from citeproof.rules.manuscript.numbers.model import Span


class Paper:
    """The stored Markdown of one paper. Make one for each paper and keep it, since it remembers what it has read."""

    def __init__(self, text: str, references: Sequence[Span] = ()) -> None:
        """`references` are the spans of its reference lists, in which nothing is ever found."""
        self.text = text
        self.references = references
