"""The LaTeX commands and environments that the reader knows, each with the arguments that it takes.

In a list of arguments, `*` is an optional star, `[` an optional argument and `{` a required one.
"""

from functools import cache

from pylatexenc.latexwalker import get_default_latex_context_db
from pylatexenc.macrospec import EnvironmentSpec, LatexContextDb, MacroSpec


def _each(names: str, arguments: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), arguments)


NARRATIVE_CITATIONS = _each("citet Citet citealt Citealt textcite Textcite citeauthor Citeauthor citeA", "*[[{")
CITATIONS = {
    **_each("cite Cite citep Citep citealp Citealp citeyear citeyearpar citenum citen onlinecite", "*[[{"),
    **_each("parencite Parencite autocite Autocite footcite footcitetext smartcite supercite fullcite", "*[[{"),
    **NARRATIVE_CITATIONS,
}
CITATION_LISTS = _each("cites parencites Parencites autocites Autocites textcites Textcites footcites supercites", "")
"""These take any number of arguments: `\\cites[12]{one}{two}`."""
HEADINGS = _each("part chapter section subsection subsubsection paragraph subparagraph", "*[{")
CAPTIONS = {"caption": "*[{", "captionof": "*{[{"}
FOOTNOTES = _each("footnote footnotetext endnote tablefootnote", "[{")
CROSS_REFERENCES = _each("ref eqref autoref cref Cref vref pageref nameref", "*{")
INPUTS = _each("input include subfile", "{")
BIBLIOGRAPHIES = {"bibliography": "{", "addbibresource": "[{"}
DEFINITIONS = _each("newcommand renewcommand providecommand", "*{[[{")
QUANTITIES = {
    "num": ("[{", "{0}"),
    "si": ("[{", "{0}"),
    "unit": ("[{", "{0}"),
    "SI": ("[{{", "{0} {1}"),
    "qty": ("[{{", "{0} {1}"),
    "numrange": ("[{{", "{0} to {1}"),
    "SIrange": ("[{{{", "{0} to {1} {2}"),
    "qtyrange": ("[{{{", "{0} to {1} {2}"),
}
"""The commands of siunitx, and how each sets its required arguments."""
UNITS = {
    "percent": "%", "per": "/", "kilo": "k", "centi": "c", "milli": "m", "micro": "µ", "nano": "n", "deci": "d",
    "gram": "g", "kilogram": "kg", "metre": "m", "meter": "m", "litre": "L", "liter": "L", "mole": "mol",
    "second": "s", "minute": "min", "hour": "h", "squared": "²", "cubed": "³", "degreeCelsius": "°C", "celsius": "°C",
}  # fmt: skip
LAST_ARGUMENT_SHOWN = {
    **_each("textbf textit textsc textsf textrm textup textsl emph underline text mbox textsubscript", "{"),
    **_each("mathrm mathit mathbf operatorname", "{"),
    **_each("makecell thead shortstack added hyperref", "[{"),
    **_each("textcolor colorbox rotatebox", "[{{"),
    **_each("href hyperlink hypertarget citeproc scalebox adjustbox", "{{"),
    "multicolumn": "{{{",
    "multirow": "[{[{[{",
    "resizebox": "*{{{",
    "parbox": "[{{",
}
NOT_SHOWN = {
    **_each("label nocite bibliographystyle index pagestyle thispagestyle cline hphantom phantom sout", "{"),
    **_each("graphicspath hypersetup sisetup linespread", "{"),
    **_each("title author date affil affiliation address email thanks todo deleted", "[{"),
    **_each("documentclass usepackage color rowcolor cellcolor captionsetup", "[{"),
    **_each("toprule midrule bottomrule addlinespace footnotemark printbibliography", "["),
    **_each("setlength addtolength setcounter", "{{"),
    **_each("maketitle today hline", ""),
    **_each("hspace vspace", "*{"),
    "includegraphics": "*[{",
    "rule": "[{{",
}
SIGNS = {
    ",": "\N{NARROW NO-BREAK SPACE}", "\\": " ", "newline": " ", "newblock": " ", "textminus": "−", "textless": "<",
    "textgreater": ">", "textbar": "|", "le": "≤", "ge": "≥", "lt": "<", "gt": ">", "-": "", "!": "",
}  # fmt: skip
_OTHERS = {"bibitem": "[{", "textsuperscript": "{", "enquote": "*{", "doi": "{", "abstract": "{", "tnote": "{"}

TABLES = {
    **_each("tabular longtable", "[{"),
    **_each("tabular* tabularx tabulary xltabular", "{[{"),
}
QUOTATIONS = ("quote", "quotation", "displayquote")
SKIPPED_ENVIRONMENTS = frozenset(
    name + star
    for name in ("equation", "eqnarray", "align", "alignat", "flalign", "gather", "multline", "displaymath")
    for star in ("", "*")
) | {"tikzpicture", "algorithmic"}
_OTHER_ENVIRONMENTS = {
    **_each("itemize enumerate description sidewaystable threeparttable tablenotes", "["),
    **_each("thebibliography multicols spacing adjustbox", "{"),
    **_each("minipage subfigure subtable", "[{"),
}


@cache
def context() -> LatexContextDb:
    """Return what the parser needs to find the arguments of each command."""
    commands = {
        **CITATIONS, **HEADINGS, **CAPTIONS, **FOOTNOTES, **CROSS_REFERENCES, **INPUTS, **BIBLIOGRAPHIES,
        **DEFINITIONS, **LAST_ARGUMENT_SHOWN, **NOT_SHOWN, **_OTHERS,
        **{name: arguments for name, (arguments, _) in QUANTITIES.items()},
    }  # fmt: skip
    known = get_default_latex_context_db()
    known.add_context_category(
        "drafts",
        prepend=True,
        macros=[MacroSpec(name, arguments) for name, arguments in commands.items()],
        environments=[EnvironmentSpec(name, arguments) for name, arguments in (TABLES | _OTHER_ENVIRONMENTS).items()],
    )
    return known
