"""Find which of the 27 items of PRISMA 2020 a draft mentions. A keyword shows a mention, not good reporting."""

import re
from dataclasses import dataclass

_NEAR = r"[^.\n]{0,80}?"
"""A few words of the same sentence."""
_SPACE_OUTSIDE_CLASS = re.compile(r" (?![^\[]*\])")

# The keywords of each topic of each section, in the order of the checklist.
_ITEMS = {
    "Title": {
        "Title identifies the report as a systematic review": r"systematic (?:literature )?review|meta-?analys[ie]s"
    },
    "Abstract": {"Abstract": r"^[#*_\d. ]{0,9}(?:structured )?(?:abstract|summary)(?=[*_ ]{0,4}(?:[:.]|$))"},
    "Introduction": {
        "Rationale": r"rationale|background|introduction|knowledge gap|remains? (?:unclear|uncertain|unknown)",
        "Objectives": r"objectives?|aim(?:s|ed)?|(?:research|review) questions?|purpose of this",
    },
    "Methods": {
        "Eligibility criteria": r"(?:eligibility|inclusion|exclusion|selection) criteria|were eligible",
        "Information sources": (
            r"(?:information|data) sources|databases|pubmed|medline|embase|scopus|web of science|cinahl|psycinfo"
            r"|cochrane (?:library|central)"
        ),
        "Search strategy": r"search (?:strateg(?:y|ies)|terms|strings?|quer(?:y|ies))|mesh terms|boolean",
        "Selection process": (
            rf"selection process|study selection|(?:reviewers?|authors){_NEAR}screened|screened{_NEAR}"
            r"(?:independently|reviewers?|in duplicate)|independently screened"
        ),
        "Data collection process": r"data (?:extraction|collection|(?:were|was) extracted)|extracted (?:the )?data",
        "Data items": r"data items|(?:primary|secondary) outcomes?|outcomes? of interest|variables extracted",
        "Study risk of bias assessment": r"risk.of.bias|rob.?2|robins.i|newcastle.ottawa|quadas|quality assessment",
        "Effect measures": (
            r"effect (?:measures?|sizes?)|(?:risk|odds|hazard|rate) ratios?|relative risks?|(?:mean|risk) differences?"
        ),
        "Synthesis methods": (
            r"synthesis methods?|(?:data|narrative) synthesis|(?:random|fixed|common).effects?|synthesi[sz]ed"
            r"|were pooled"
        ),
        "Reporting bias assessment": r"(?:publication|reporting) bias(?:es)?|funnel plots?|egger|small.study effects?",
        "Certainty assessment": r"(?-i:GRADE)|certainty (?:assessment|of (?:the )?evidence)",
    },
    "Results": {
        "Study selection": (
            r"records (?:were )?(?:identified|screened)|identified [\d,]{1,9} records|flow ?(?:diagram|chart)"
            r"|studies were included"
        ),
        "Study characteristics": r"(?:study|trial) characteristics|characteristics of (?:the )?(?:included )?studies",
        "Risk of bias in studies": (
            r"(?:low|high|moderate|serious|critical|unclear) risk|some concerns|risk of bias (?:in|of|was) "
            r"(?:the )?(?:included|studies|low|high|moderate|serious)"
        ),
        "Results of individual studies": r"individual stud(?:y|ies)|forest plots?|evidence table|each study reported",
        "Results of syntheses": (
            r"pooled (?:estimate|effect|result|risk|odds|mean|hazard|analysis|[rho]r|s?md)s?|heterogeneity|i[2²](?= ?=)"
            r"|results of (?:the )?synthes[ie]s"
        ),
        "Reporting biases": (
            r"reporting biases|(?:evidence|signs?) of (?:publication|reporting) bias|asymmetr(?:y|ic|ical)"
            r"|missing results"
        ),
        "Certainty of evidence": (
            rf"(?:low|moderate|high).certainty|certainty of (?:the )?evidence(?:{_NEAR}(?:low|moderate|high)|$)"
            r"|summary of findings"
        ),
    },
    "Discussion": {"Discussion (interpretation, limitations, implications)": r"^[#*_\d. ]{0,9}discussion|limitations"},
    "Other information": {
        "Registration and protocol": r"prospero|crd\d{8,}|(?:pre-?)?regist(?:ered|ration)|protocol",
        "Support": r"funding|funded|funders?|financial support|sponsor(?:s|ed)?|sources of support",
        "Competing interests": r"(?:competing|conflicts? of|declarations? of) interests?",
        "Availability of data, code and other materials": (
            rf"(?:data|code) (?:availability|sharing)|availability of (?:data|code)|(?:data|code){_NEAR}are available"
        ),
    },
}


@dataclass(frozen=True)
class Item:
    """One item of the checklist, and the keyword that was found for it."""

    item: int
    section: str
    topic: str
    found: bool
    matched: str | None


def check_items(draft: str) -> list[Item]:
    """Return every item, with whether the draft mentions it. Item 1 is looked for in the first line alone."""
    lines = draft.lstrip("\ufeff").strip().splitlines()
    whole = "\n".join(" ".join(line.split()) for line in lines)
    title, _, _ = whole.partition("\n")

    items: list[Item] = []
    for section, topics in _ITEMS.items():
        for topic, keywords in topics.items():
            number = len(items) + 1
            matched = _find_keyword(keywords, title if number == 1 else whole)
            items.append(Item(number, section, topic, matched is not None, matched))
    return items


def _find_keyword(keywords: str, text: str) -> str | None:
    """Return the first of the keywords in the text, in lower case and without Markdown."""
    # A space in a keyword also stands for the line break of wrapped text.
    pattern = _SPACE_OUTSIDE_CLASS.sub(r"\\s", keywords)
    match = re.search(rf"(?<!\w)(?:{pattern})(?!\w)", text, re.IGNORECASE | re.MULTILINE)
    if not match:
        return None
    words = match[0].strip("#*_ ").lower().split()
    return " ".join(words)
