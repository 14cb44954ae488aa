"""Decide whether a sentence gives a value as another study's. It knows English."""

import re

from citeproof.rules.binding.sentences import Result, Sentence
from citeproof.rules.quotes.superscripts import citation_marks

_HEADING_REACH = 12_000
"""How many characters before a sentence are searched for the heading of its section."""

_STUDY = (
    r"(?:stud(?:y|ies)|trials?|RCTs?|reports?|reviews?|meta-?analys[ie]s|surveys?|research|work|authors|investigators)"
)
_OTHERS = rf"""
    (?: \bet\ al\b | \b(?:and|&)\ (?:colleagues|co-?workers)\b
      | (?i:\b(?:previous|earlier|prior|recent|another|other|published|past)[ ]
            (?:(?!(?:to|in|of|the|this|and)\ )[\w-]+,?\ ){{0,4}}? {_STUDY}\b
            (?!\ (?:group|arm|site|participant|patient|drug|visit|period|entry|outcome|variable))) )
"""
_REPORTS = (
    r"(?:report|found|find|show|observ|demonstrat|estimat|not(?:ed|es)|describ|document|reveal|conclud|suggest)\w*"
)
_OTHERS_REPORT = re.compile(
    rf"""
    {_OTHERS} [^;]{{0,120}}? \b{_REPORTS}
    | (?i:\b(?:in|according\ to)\ (?:an?\ |the\ |one\ |our\ )?(?:{_STUDY}\ (?:by|of)\ )?(?:\w+\ )?) {_OTHERS}
    | \b(?:previously|others)\ (?:have\ )?(?:been\ )?{_REPORTS}
    """,
    re.VERBOSE,
)
_REPORTED_BY_OTHERS = re.compile(
    rf"[^\d,;]{{0,40}}?\b(?:{_REPORTS}|seen)\ (?:previously|(?:by|in)\ [^\d,;]{{0,40}}?{_OTHERS})"
    rf"|[^\d,;]{{0,12}}?\bin\ (?:an?\ |the\ )?(?:{_STUDY}\ (?:by|of)\ \w+\ )?{_OTHERS}",
    re.VERBOSE,
)
_OWN = re.compile(
    rf"""(?i)\b(?:
        we\b(?!\ (?:have\ )?previously) | ours?\b(?!\ (?:previous|earlier|prior|recent)) | here\b | pooled\b
        | (?:this|present|current)\ (?:[\w-]+\ )?(?:{_STUDY}|analysis|cohort|sample|series|population)
    )""",
    re.VERBOSE,
)
_AGREES = re.compile(
    r"(?i)\b(?:(?:in)?consistent|in line|agree\w*|accord(?:ance)?|contrast|contrary|(?:un)?like|(?:dis)?similar(?:ly)?"
    r"|comparable|confirm\w*|keeping|support\w*|within)\b"
)
_ONLY_COMPARES = re.compile(rf"{_AGREES.pattern}|\b(?:as|than|compared)\b")
_SHOWN_HERE = re.compile(r"\b(?:Table|Fig(?:ure)?)\b")
_AUTHOR_AND_YEAR = re.compile(r"\([A-Z][^()\d]{2,60}(?:19|20)\d\d[a-z]?[;)]")
_NEW_CLAUSE = re.compile(r"[,;] (?!resp|\d|[pP]\b)|\b(?:which|that|but|is|was)\b|\b(?:and|than|as|compared)\b\D*$")
_HEADING = re.compile(r"(?m)^#+ .*")


def is_cited(text: str, sentence: Sentence, result: Result) -> bool:
    """Return whether there is positive evidence that a value is another study's, and none that it is the paper's."""
    start = result.value.span[0]
    before = sentence.between(sentence.start, start)
    after = sentence.between(max(reading.span[1] for reading in result.readings), sentence.end)
    if _REPORTED_BY_OTHERS.match(after):
        return not _OWN.search(re.split(r"\b(?:than|to|with)\b", after)[0]) and not _ONLY_COMPARES.search(after[:40])
    if _OWN.search(re.split(r"[,;\d]|\b(?:than|to|with)\b", after)[0]):
        return False

    for report in reversed(list(_OTHERS_REPORT.finditer(before))):
        since = before[report.end() :]
        is_an_aside = bool(_ONLY_COMPARES.search(before[: report.start()])) and "," in since
        return not is_an_aside and not _OWN.search(since)

    if _OWN.search(sentence.words) or _SHOWN_HERE.search(sentence.words):
        return False
    citation = _next_citation(after)
    if citation is None:
        return False
    section = _section(text, sentence.start)
    if section == "discussion":
        # Here a paper also restates its own results, and cites others to compare or explain them.
        return not _AGREES.search(sentence.words) and not _NEW_CLAUSE.search(after, 0, citation)
    return section in ("introduction", "background")


def _next_citation(words: str) -> int | None:
    """Return where these words first cite a work."""
    starts = [start for start, _, content in citation_marks(words) if content[:1].isdigit()]
    starts += [match.start() for match in _AUTHOR_AND_YEAR.finditer(words)]
    return min(starts, default=None)


def _section(text: str, start: int) -> str:
    """Return the heading above this place, in lower case and without its number. A discussion may have subsections."""
    headings = _HEADING.findall(text, max(start - _HEADING_REACH, 0), start)
    names = [re.sub(r"[\W\d]", "", heading).lower() for heading in headings]
    main = [name for name in names if re.search("method|result|finding|discussion|conclusion|abstract", name)]
    if main[-1:] == ["discussion"]:
        return "discussion"
    return names[-1] if names else ""
