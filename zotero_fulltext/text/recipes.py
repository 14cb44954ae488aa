"""How a conversion was made. A conversion is found again by its PDF's hash and its recipe."""

import re
from dataclasses import dataclass
from typing import Literal, get_args

from zotero_fulltext.text.file_types import FileType, PagelessType

VERSION = 3
"""Raise it whenever an extractor's output changes: every PDF is then converted again."""
Extractor = Literal["fast", "layout"]
ModelMethod = Literal["marker", "images"]
Method = Literal["plain", Extractor, ModelMethod, PagelessType]
"""A file without pages has one method, which is named by its type."""

_METHODS: dict[str, Method] = {method: method for method in get_args(Method)}
_MODEL_METHODS = get_args(ModelMethod)
_PAGELESS_TYPES: dict[str, PagelessType] = {name: name for name in get_args(PagelessType)}
_WORST_TO_BEST = ("plain", "fast", "layout")
# Such as `fast-2` or `layout-2+eng+por`.
_NAME = re.compile(r"(?P<method>\w+)-(?P<version>\d+)(?:\+(?P<ocr>[\w+]+))?")


@dataclass(frozen=True)
class Recipe:
    """The method, OCR languages and version by which a PDF is converted. As a string it is part of a file name."""

    method: Method
    ocr: str = ""
    """The languages in which pages without text are read, such as `eng+por`."""
    version: int = VERSION

    @classmethod
    def parse(cls, name: str) -> "Recipe | None":
        """Return the recipe whose string this is, or None if there is none."""
        match = _NAME.fullmatch(name)
        if not match or match["method"] not in _METHODS:
            return None
        parts = match.groupdict(default="")
        return cls(_METHODS[parts["method"]], parts["ocr"], int(parts["version"]))

    @classmethod
    def first_for(cls, file_type: FileType) -> "Recipe":
        """Return the recipe by which a file of this type is first converted."""
        return FAST if file_type == "pdf" else cls(file_type)

    def __str__(self) -> str:
        name = f"{self.method}-{self.version}"
        return f"{name}+{self.ocr}" if self.ocr else name

    @property
    def rank(self) -> tuple[bool, int]:
        """Return a key that is higher for a better recipe.

        Pages that only OCR has read count for more than any arrangement of the others.
        """
        if self.is_by_model:
            return True, len(_WORST_TO_BEST)  # It was asked for by name, so it outranks them all.
        return bool(self.ocr), _WORST_TO_BEST.index("fast" if self.pageless_type else self.method)

    @property
    def pageless_type(self) -> PagelessType | None:
        """Return the type of file that this recipe reads, or None if it reads PDFs."""
        return _PAGELESS_TYPES.get(self.method)

    @property
    def is_by_model(self) -> bool:
        """Return whether a model writes some or all of the text."""
        return self.method in _MODEL_METHODS

    @property
    def is_slow(self) -> bool:
        """Return whether such work waits until the other papers are published. Its old result serves until then."""
        return self.rank > FAST.rank


FAST = Recipe("fast")
PLAIN = Recipe("plain")
