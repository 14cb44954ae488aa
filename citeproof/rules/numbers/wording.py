"""Whether the words around a value say that it is the size of a fall or of a rise. Only English is known."""

import re

from citeproof.rules.numbers.readings import Direction

_REACH = 120
"""How many characters on either side of a value are read."""

_VERBS = {
    "down": "fell|fallen|falls|drop(?:ped|s)|declin(?:ed|es|ing)|decreas(?:ed?|es|ing)|reduc(?:ed?|es|ing)"
    "|lower(?:ed|s|ing)|shorten(?:ed|s)?|diminished|cut",
    "up": "rose|ris(?:en|es|ing)|rais(?:ed?|es|ing)|grew|increas(?:ed?|es|ing)|prolong(?:ed|s)?|lengthened",
}
_NOUNS = {
    "down": "(?:fall|drop|decline|decrease|reduction|loss|decrement)",
    "up": "(?:rise|increase|gain|increment)",
}
_COMPARATIVES = {
    "down": "less|fewer|lower|shorter|smaller|sooner|earlier|lighter|below",
    "up": "more|higher|longer|larger|greater|later|heavier|above",
}
_DIRECTIONS: tuple[Direction, ...] = ("down", "up")
_NO_OTHER_VERB = r"(?:\ (?!(?:but|whereas|while|\w+ened|improved|differed|changed|exceeded)\b|\w+ed\ by\b)[^\s;]+)"
_HEDGE = r"(?:\ (?:an?|the|mean|median|average|of|about|approximately|nearly|almost|only|some|further|on|up|to))*"
_NEGATION = re.compile(r"(?:n['’]t|\b(?:no|not|never|neither|nor))(?: \w+){0,2} $", re.IGNORECASE)


def _before(direction: Direction) -> str:
    """Return a pattern for the words before a value. They must be tied to it, since `falls` also names an outcome."""
    return rf"""
        \b(?: (?:{_VERBS[direction]}) {_NO_OTHER_VERB}{{0,12}}? ,?\ by             # reduced pain by
            | (?:{_COMPARATIVES[direction]}) (?:\ (?:in|with|than|among|at){_NO_OTHER_VERB}{{1,10}}?)? ,?\ by
            | (?:{_VERBS[direction]}|{"lost" if direction == "down" else "gained"})  # fell 24 points
            | {_NOUNS[direction]}s? (?:\ (?:in|from){_NO_OTHER_VERB}{{1,8}}?)? (?:\ (?:of|was|were|by)|[,:]|\ ?=)
            | (?:mean|median|average|absolute|risk)\ {_NOUNS[direction]}           # mean reduction 2.1
        ) {_HEDGE} \ [$£€]?$
        # Weight loss was greater with tea (8.4 vs 2.8)
        | \b(?: weight\ {_NOUNS[direction]} | {_NOUNS[direction]}s?\ in{_NO_OTHER_VERB}{{1,6}}? )
          \ (?:was|were) (?:\ \w+ly)? \ (?:greater|larger|smaller|similar) (?:\ [^\s;()\#@]+){{0,14}} \ \($
    """


def _after(direction: Direction) -> str:
    return rf"""
        %? (?:[ -](?!(?:and|or|in|of|with|had|for|to|at|was|were|vs)\b)[^\s|\#@(),;]+){{0,3}}?  # Its unit.
        (?:\ ?[(\[][^()]{{0,60}}[)\]] (?:\ [^\s|\#@(),;]+)?? )?                                # Its interval.
        \ (?: (?:{_COMPARATIVES[direction]})
              (?= \ (?:than|in|with|among|at|after|for|on|per|compared)\b | \ ?[(.,;)] | $ | (?<=fewer) )
            | {_NOUNS[direction]}s?\b (?!\ to\ follow)
          )
    """


def direction_in_words(text: str, index: int) -> Direction:
    """Return the direction that masked text gives to the value at this index. A negated one is none."""
    before = text[max(index - _REACH, 0) : index]
    after = text[index + 1 : index + _REACH]
    found: list[tuple[int, Direction]] = []
    for direction in _DIRECTIONS:
        if re.match(_after(direction), after, re.VERBOSE | re.IGNORECASE):
            return "" if _NEGATION.search(before) else direction
        if words := re.search(_before(direction), before, re.VERBOSE | re.IGNORECASE):
            found.append((words.start(), direction))
    if not found:
        return ""
    start, nearest = max(found)
    return "" if _NEGATION.search(before[:start]) else nearest


def direction_of_comparison(text: str, index: int) -> Direction:
    """Return the direction of the comparison whose difference is at this index: `was lower (difference 2.1)`."""
    clause = re.split(
        r"[.;] (?=[A-Z])|\b(?:but|whereas|while)\b|[)\]],? and\b", text[max(index - 2 * _REACH, 0) : index]
    )[-1]
    found = []
    for direction in _DIRECTIONS:
        compared = rf"\b(?:was|were|had|\w+ly)(?: an?)? (?:{_COMPARATIVES[direction]})\b(?! (?:limb|back|extremit))"
        if re.search(rf"{compared}|\b(?:{_VERBS[direction]})(?<=ed|ll|se)\b", clause):
            found.append(direction)
    is_negated = re.search(r"n['’]t\b|\b(?:no|not|never|neither|nor)\b", clause)
    return found[0] if len(found) == 1 and not is_negated else ""


def direction_in_heading(heading: str) -> Direction:
    """Return the direction that a heading or row label gives to its values, as `Reduction in pain` does."""
    for direction in _DIRECTIONS:
        noun = _NOUNS[direction]
        if re.search(rf"(?i)\b{noun} (?:in|from)\b|\b(?:mean|median|absolute|risk|weight) {noun}\b", heading):
            return direction
    return ""
