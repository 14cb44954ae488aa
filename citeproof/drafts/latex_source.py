"""Prepare LaTeX for the parser: take out what is never typeset, and put in the files that it includes."""

import re
from collections.abc import Callable

from citeproof.drafts import latex_commands as commands
from citeproof.drafts.blocks import MAX_CHARACTERS, too_long
from citeproof_shared.errors import UserError

Beside = Callable[[str], str]
"""Returns the text of a file that the draft names, or raises a `UserError` that says why it cannot."""

_NEVER_TYPESET = re.compile(
    r"""
      (?P<kept> \\(?:url|href)\{[^{}\n]{0,500}\} | \\[%\\] )   # Here a percent sign starts no comment.
    | %.* (?:\n[ \t]*(?![ \t\n]))?                             # A comment takes its line end along.
    | \\begin\{(?P<name>verbatim|lstlisting|minted|comment|filecontents\*?)\} (?s:.*?) (?:\\end\{(?P=name)\}|\Z)
    | \\iffalse\b (?s:.*?) (?:\\fi\b|\\else\b|\Z)
    | \\cmidrule (?:\[[^\[\]]{0,20}\])? (?:\([^()]{0,40}\))? \{[^{}]{0,20}\}
    """,
    re.VERBOSE,
)
_INPUT = re.compile(rf"\\(?:{'|'.join(commands.INPUTS)})\s*\{{([^{{}}]{{1,200}})\}}")
_CITATION_LIST = re.compile(
    rf"\\(?:{'|'.join(commands.CITATION_LISTS)})(?:\([^()]*\))*((?:\[[^\[\]]*\]|\{{[^{{}}]*\}})+)"
)
_PLAIN_DEFINITION = re.compile(r"\\def\s*(\\[A-Za-z]+)\s*(?=\{)")
_MOST_INPUTS = 200


def prepared(source: str, beside: Beside, warnings: list[str]) -> str:
    """Return the whole source without its comments. A file that cannot be read adds a warning."""
    whole = _Includer(beside, warnings).expanded(source, ())
    whole = _PLAIN_DEFINITION.sub(r"\\newcommand{\1}", whole)
    return _CITATION_LIST.sub(_as_one_citation, whole)


def _as_one_citation(citations: re.Match[str]) -> str:
    keys = re.findall(r"\{([^{}]*)\}", citations[1])
    return f"\\cite{{{','.join(keys)}}}"


class _Includer:
    """Puts each included file in its place, within the limits of one draft."""

    def __init__(self, beside: Beside, warnings: list[str]) -> None:
        self._beside = beside
        self._warnings = warnings
        self._characters = 0
        self._inputs = 0

    def expanded(self, source: str, including: tuple[str, ...]) -> str:
        """Return a source with its files. `including` names those that it is itself a part of."""
        self._characters += len(source)
        if self._characters > MAX_CHARACTERS:
            raise too_long()
        source = _NEVER_TYPESET.sub(self._typeset_part, source)
        return _INPUT.sub(lambda found: self._file(found[1].strip(), including), source)

    def _typeset_part(self, found: re.Match[str]) -> str:
        before = found.string[found.start() - 1 : found.start()]
        if before.isdigit() and re.match(r"%[ ,)]+\w", found[0]):
            self._warnings.append(
                "A % after a number begins a comment, so the rest of its line was not read. Write \\%."
            )
        return found["kept"] or ""

    def _file(self, name: str, including: tuple[str, ...]) -> str:
        name = name if re.search(r"\.[A-Za-z]{2,4}$", name) else f"{name}.tex"
        self._inputs += 1
        if self._inputs > _MOST_INPUTS:
            raise UserError("draft_too_large", f"The draft includes over {_MOST_INPUTS} files. Check it in parts.")
        if name in including:
            self._warnings.append(f"{name} includes itself, and was read once.")
            return ""
        try:
            source = self._beside(name)
        except UserError as error:
            self._warnings.append(f"{name} was not read, so its numbers were not checked. {error.message}")
            return ""
        return self.expanded(source, (*including, name))
