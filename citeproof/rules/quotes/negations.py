"""Decide whether a quote is cut from a negation that bears on it."""

import re

from citeproof.rules.quotes.cuts import AUXILIARY, BRACKETS, CONJUNCTION, PREPOSITION, WORD, Cut, without_brackets

_MAX_WORDS_REACHED = 12
"""How many words may stand between a negation and a quote that it bears on."""

_NEGATION = re.compile(
    r"""
    # This bears on its own phrase: `patients without diabetes`.
    \b(?P<preposition>without|with\ no|except|absence|(?-i:[Ss]em|[Ss]in)|ohne|zonder|sans|senza|без|و?دون)\b
    # This reaches over the verb: `No patients were lost`.
    |\b(?P<subject>
        no|none|neither|nor|nobody|nothing
        |nenhuma?|ningun[ao]?|ningún|nadie|kein(?:e[mnrs]?)?|weder|aucune?|nessun[ao]?|geen|ни|нет
    )\b
    |\b(?:
        not|never|cannot|unable|unlikely|barely|hardly|scarcely|rarely|seldom
        |fail(?:ed|s|ing|ure)?(?=\ to\b)|lack(?:ed|s|ing)?|far\ from|(?:little|scant)(?=\ evidence)
        |(?:in|non)-?(?:significant|significantly|sufficient|sufficiently|conclusive)|unclear|uncertain|unproven
        |não|nem|nunca|tampoco|ni(?=\ )         # Portuguese and Spanish
        |nicht|nie|niemals|niet|nooit           # German and Dutch
        |(?-i:pas|ne)|jamais|non(?=\ [^\W\d])   # French and Italian
        |не|و?(?:لا|لم|لن|ليس|عدم)
        |안|못
    )\b
    |n['’]t\b
    |(?:不(?![同良仅但过断少久论管])|无(?!论)|未(?!来)|没|沒|無|并非|並非|缺乏|难以|否认)
    # This bears on the next word alone.
    |(?P<prefix>
        \b(?:
            non(?!e|etheless)\w*|failed|fails?|absent|غير
            |un(?:related|changed|affected|altered|successful|successfully|safe|suitable|important|detectable)
            |in(?:effective|adequate|adequately|consistent|consistently|capable)|irrelevant|negligible
        )\b
        |非(?![常洲])
        |(?<![가-힣])[불비무미]$
    )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NEGATES_NOTHING = re.compile(
    r"""
    \bnot\ (?:only|just|merely|least|surprisingly|unexpectedly|shown|withstanding)\b(?!\ (?:to|that|an?)\b)
    |\b(?:not\ only|or\ not|with\ (?:or|and)\ without|no\ doubt|no\ matter|yes\ ?(?:/|vs\.?|or)\ ?no)\b
    |\bno\.(?=\ ?(?:of\b|\d|\(|[A-Z]*\d))|(?-i:(?<![A-Z]\ )\bNO\b(?!\ [A-Z]{2}))  # A number, and nitric oxide
    |\b(?:não\ (?:só|apenas|somente)|no\ (?:s[oó]lo|obstante)|sin\ embargo|nicht\ nur|non\ seulement|не\ только)\b
    """,
    re.VERBOSE | re.IGNORECASE,
)
# In Portuguese, `no` means `in the`.
_PORTUGUESE = re.compile(r"ção|ções|\b(?:não|foi|foram|uma|são|houve|em|na|ao)\b")
_NO = re.compile(r"\b[Nn]o\b")

_CLAUSE_BORDER = re.compile(
    rf"""
    [;:|—；：，(\[（]|,(?!\d)
    |\b(?:
        and|{CONJUNCTION}|yet|so|which|who|when|since|despite|until|unless|therefore|thus
        |mas|pero|aunque|(?-i:y|e)(?=\ )|und|aber|sondern|während|et|mais|но|и|а
    )\b
    |但|而|且
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Commas do not end a negation's reach in `did not, however, reduce` or in `no change in pain, sleep, or mood`.
_INTERJECTION = re.compile(r"(?:(?<=\bnot)|(?<=n['’]t)|(?<=\bthat)|(?<=\bevidence)) ?(?:,[^,;:|]{1,60},|however)")
_ALTERNATIVES = re.compile(r"(?:,(?: [^\s,;:]+){1,4}){0,6},? n?or\b")
_PAIR = re.compile(r"(\b(?:between|both) [^,;:]{1,60}? )and\b")
_ENDS_IN_PHRASE = re.compile(rf"(?:\b(?:{PREPOSITION}|any|an?|the)|ing) $")
_ADJECTIVE_ENDINGS = ("ant", "ent", "al", "ous", "ble", "ive", "ly", "or")
_NEW_VERB = re.compile(rf"\w \b(?:{AUXILIARY})\b")
_OPENS_COMPLEMENT = re.compile(r"\b(?:that|whether|if|que|dass|что)\b")
_DENIES_SIGNIFICANCE = re.compile(
    r"\b(?:(?:not|no|without|failed to) (?:\w+ ){0,3}|non-? ?|in)significan|\bn\.?s\b", re.IGNORECASE
)
_OPENS_OBJECT = re.compile(rf"\b(?:{PREPOSITION}|to \w+) (?:the )?$")
_NAME_BEFORE_NUMBERS = re.compile(r"([\w ’'-]{1,60}) [(\[][^()]{0,40}\d", re.ASCII)
_ASSERTS = re.compile(
    rf"""
    \b(?:{AUXILIARY}|\w+ed|fell|rose|(?:low|high|great|few|bett|long|short)er|more|less|worse|than)\b
    |dif+eren|signific|redu[cçz]|increas|decreas|improv|benefi|effe[ck]t|efficac|associat|chang|superior|inferior
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ASIDE_MARKS = (",", "—", "–")
_NEGATION_AFTER = re.compile(
    r"""
    [가-힣]{0,4}(?:\ 수)?\ ?(?:않|없|못하|못했|아니)         # 감소하|지 않았다
    |[ぁ-ん]{0,6}?(?:ない|なかっ|ません|ず[、に。])          # 認められ|なかった
    |\ (?:nicht|niet)\ ?[.,;]                                # senkte die Sterblichkeit| nicht.
    |\ (?:in|for|at|with)\ (?:neither|none\ of)\b            # fell| in neither group
    """,
    re.VERBOSE,
)


def has_negation(text: str) -> bool:
    """Return whether the text has a negating word."""
    return bool(_NEGATION.search(_without_idioms(text)))


def negates_right(cut: Cut) -> bool:
    """Return whether a negation that is left out reaches what the quote keeps after it."""
    opening = _without_idioms(cut.skipped_opening + cut.right_sentence)
    before = opening[: len(cut.skipped_opening)]
    if _opens_clause(cut):
        return False
    if _only_names_numbers(cut.right_sentence) and _OPENS_OBJECT.search(before):
        return False
    before = _INTERJECTION.sub(" ", without_brackets(before))
    before = _ALTERNATIVES.sub(lambda items: items[0].replace(",", " "), before)
    before = _PAIR.sub(r"\1or", before)
    clause = _CLAUSE_BORDER.split(before)[-1]
    first_word = cut.right.partition(" ")[0]
    return any(_reaches(negation, first_word) for negation in _NEGATION.finditer(clause))


def negates_left(cut: Cut) -> bool:
    """Return whether the cut begins with a negation of what stands before it, as is usual in Korean and Japanese."""
    return bool(_NEGATION_AFTER.match(cut.skipped))


def skips_negation(cut: Cut) -> bool:
    """Return whether an ellipsis leaves out a negation that bears on the text on either side of it."""
    if negates_right(cut) or negates_left(cut):
        return True
    ending = cut.skipped_ending.partition("|")[0]
    if _DENIES_SIGNIFICANCE.search(ending):
        return True
    if _is_aside(cut):
        return False
    ending = BRACKETS.sub(" ", ending)
    if cut.crosses_sentences or _opens_clause(cut):
        ending = _CLAUSE_BORDER.split(ending)[0]
    return has_negation(ending)


def _opens_clause(cut: Cut) -> bool:
    """Return whether the quote goes on at the end of a clause or a sentence."""
    return bool(_CLAUSE_BORDER.match(cut.right)) or not WORD.search(cut.right_sentence)


def _only_names_numbers(kept: str) -> bool:
    """Return whether the words assert nothing, as `mortality (RR 0.92)` after `no difference in` does not."""
    name = _NAME_BEFORE_NUMBERS.match(kept)
    return name is not None and not _ASSERTS.search(name[1])


def _is_aside(cut: Cut) -> bool:
    """Return whether the cut leaves out a remark that commas or dashes set off."""
    is_opened = cut.left.endswith(_ASIDE_MARKS) or cut.skipped.lstrip().startswith(_ASIDE_MARKS)
    is_closed = cut.skipped.rstrip().endswith(_ASIDE_MARKS) or cut.right.startswith(_ASIDE_MARKS)
    return is_opened and is_closed


def _without_idioms(text: str) -> str:
    """Return the text with spaces for the words that only look like negations."""
    if _PORTUGUESE.search(text):
        text = _NO.sub("  ", text)
    return _NEGATES_NOTHING.sub(lambda idiom: " " * len(idiom[0]), text)


def _reaches(negation: re.Match[str], first_word: str) -> bool:
    """Return whether a negation bears on the word that follows its clause."""
    between = negation.string[negation.end() :]
    word_count = len(WORD.findall(between))
    if word_count == 0:
        return True
    if negation["prefix"] or word_count > _MAX_WORDS_REACHED:
        return False
    if negation["subject"] or _OPENS_COMPLEMENT.search(between):
        return True
    if negation["preposition"]:
        follows_adjective = word_count == 1 and between.strip().endswith(_ADJECTIVE_ENDINGS)
        return follows_adjective or bool(_ENDS_IN_PHRASE.search(between))
    # The reach of `patients who did not respond` ends before `were given rescue therapy`.
    return not _NEW_VERB.search(between + first_word)
