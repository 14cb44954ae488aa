"""How a conversion was made. A conversion is found again by its PDF's hash and its recipe."""

import re
from dataclasses import dataclass
from typing import Literal, cast, get_args

VERSION = 2
"""Raise it whenever an extractor's output changes: every PDF is then converted again."""
Extractor = Literal["fast", "layout"]
ModelMethod = Literal["marker", "images"]
Method = Literal["plain", Extractor, ModelMethod]

_NAME = re.compile(rf"({'|'.join(get_args(Method))})-(\d+)(?:\+([\w+]+))?")


@dataclass(frozen=True)
class Recipe:
    method: Method
    ocr: str = ""
    """The languages in which pages without text are read, such as `eng+por`."""
    version: int = VERSION

    @classmethod
    def parse(cls, name: str) -> "Recipe | None":
        match = _NAME.fullmatch(name)
        return cls(cast(Method, match[1]), match[3] or "", int(match[2])) if match else None

    def __str__(self) -> str:
        return f"{self.method}-{self.version}" + f"+{self.ocr}" * bool(self.ocr)

    @property
    def rank(self) -> tuple[bool, int]:
        """Higher is better. Pages that only OCR has read count for more than any arrangement of the others."""
        if self.is_by_model:
            return True, 3  # It was asked for by name.
        return bool(self.ocr), ("plain", "fast", "layout").index(self.method)

    @property
    def is_by_model(self) -> bool:
        return self.method in get_args(ModelMethod)

    @property
    def is_slow(self) -> bool:
        """Such work waits until the other papers are published, and its old result serves until then."""
        return self.rank > FAST.rank


FAST, PLAIN = Recipe("fast"), Recipe("plain")
