"""The words by which papers say what a number is. Each is a pattern for a passage whose numbers are masked.

In such a passage `#` is a number that has no role yet, and `@` is one that has. Abbreviations keep their case.
"""

CI = (
    r"(?:\b(?:Cr?[Il]s?|C\.I\.?|UI|IC|KI|CL)(?![A-Za-z])"
    r"|(?i:\b(?:confidence|credible|credibility|uncertainty|compatibility) (?:intervals?|limits?|bounds?)))"
)
IQR = (
    r"(?:\b(?:IQRs?|IQ range|RI[QC]|IIQ)\b|\b[QP][1@#]?5? ?(?:[-,;~]|to) ?[QP][37@#]5?(?!\w)|\bP25 ?[-,;~] ?P75\b"
    r"|(?i:\binter-? ?quartiles?(?: ranges?| intervals?)?|\bquartiles\b|\bquartile range"
    r"|(?:25|[#@])(?:th|%)?(?: percentile)? ?(?:[-,;]|to|and) ?(?:75|[#@])(?:th|%)? (?:per)?centiles?"
    r"|\b(?:25|1)(?:th|st) ?(?:[-,;]|to|and) ?(?:75|3)(?:th|rd)\b))"
)
RANGE = r"(?i:\brang(?:es?|ed|ing)\b|\bmin(?:imum|\.)? ?(?:[-,;/~]|to|and) ?max(?:imum)?\b)"
SD = r"(?:\b(?:SDs?|S\.D\.?|sd|Sd|DP|DE)(?![A-Za-z])|(?i:\b(?:standard|std\.?) ?dev(?:iations?)?\b))"
SE = (
    r"(?:\b(?:SEM?s?|S\.E\.(?:M\.?)?|s\.e\.(?:m\.?)?|sem)(?![A-Za-z])"
    r"|(?i:\b(?:standard|std\.?) ?err(?:ors?)?\b(?: of (?:the )?means?)?))"
)
MEAN = r"(?:(?i:\b(?:means?|averaged?|média|lsm(?:eans?)?)\b)|\bM(?= ?[=(±])|[x𝑥X] ?[̄¯]?(?= ?±))"
MEDIAN = r"(?:(?i:\bmedian[as]?\b)|\b(?:Mdn|Med|Me?(?= ?[(\[] ?(?:IQR|[QP][12])))\b)"
P = (
    r"(?:(?<![\w/-])[pP]s?(?:[- ]?(?i:val(?:ues?|or)?))?(?:[- ]?(?:for )?"
    r"(?:trend|interaction|heterogeneity|adj\w*|(?:non-?)?inferiority|superiority))?(?![A-Za-z\d]))"
)

# Longer names come before the shorter ones that they contain.
MEASURES = {
    "smd": r"\bSMDs?\b|(?i:standardi[sz]ed (?:mean )?differences?|cohen['’]?s? d\b|hedges['’]?s? g\b)|\b[dg](?= ?=)",
    "rd": r"\b[aA]?RDs?\b|(?i:\b(?:risk|rate) differences?|absolute risk (?:reduction|increase)s?)",
    "md": r"\b[aAW]?MDs?\b|(?i:\bmean differences?|\bdifferences? (?:in|of|between) (?:the )?means?)",
    "or": r"\b(?:[aAcCmu]|adj)?ORs?(?:adj)?\b|(?i:\bodds?[- ]ratios?)",
    "hr": r"\b(?:[aAcCsS]|adj|cs)?HRs?(?:adj)?\b|(?i:\bhazards?[- ]ratios?)",
    "irr": r"\b[aA]?IRRs?\b|(?i:\b(?:incidence[- ])?rate[- ]ratios?)",
    "rr": r"\b(?:[ac]|adj)?RRs?(?:adj)?\b|(?i:\brisk[- ]ratios?|\brelative[- ]risks?\b(?! reduction))",
    "rom": r"\b(?:RoM|GMR)s?\b|(?i:\bratios? of (?:geometric )?means|\bmean ratios?)",
    "ratio": r"\b[aA]?PRs?(?= ?[=:(#])|\b(?:ARR|RRR)(?= ?[=:(]? ?#(?! ?%))|(?i:\bprevalence ratios?)",
    "difference": r"(?i:\b(?:median )?diff(?:erences?\b|\.)(?: in medians?)?|\btreatment effects?\b)",
    "other": r"β|(?i:\bbeta\b(?!-)|\bcoefficients?\b(?! of var)|\beffect sizes?\b)|\b[Bbr](?= ?=)",
}
DIFFERENCES = ("md", "smd", "rd", "difference")
RATIOS = ("or", "hr", "irr", "rr", "rom", "ratio")

PERCENT = r"(?: ?(?:%|per ?cent\b))"
PERCENTAGE_POINTS = r"(?: ?(?:%|pp\b)|[ -]?per ?cent)"
PEOPLE = (
    r"(?i:(?:patient|participant|subject|individual|adult|infant|neonate|newborn|student|volunteer|respondent|case"
    r"|control|person|mother|girl|boy|male|female|adolescent|resident|worker|nurse|eye|animal|rat|death|event)s?"
    r"|people|women|woman|men|man|children|child|babies|mice)\b"
)
TIME_UNIT = r"(?i:(?:second|minute|min|hour|hr|day|week|wk|month|mo|year|yr)s?|h|d)\b"
DOSE_UNIT = r"(?:[mµμn]?g|mcg|m[lL]|IU|U|Gy|units?)\b(?:/(?:kg|m\^\{2\}|m2|day|d|h|min|week)\b){0,2}"
UNIT = (
    rf"(?:{TIME_UNIT}|{DOSE_UNIT}|(?i:kg|[kcmµμn]?m|mm ?Hg|[mµμnp]?mol|[dµμ]?l|ms|kcal|bpm|points?|degrees?|lbs?)\b"
    r"|°[CF]?)(?:/[^\s#@(),;]{1,8})?"
)
