"""Where the released names of the rules modules are now."""

NAMES: dict[str, str] = {
    "citeproof.rules.dedup.pairs.obstacle": "citeproof.rules.dedup.guards.obstacle",
    "citeproof.rules.dedup.pairs.suspicion": "citeproof.rules.dedup.possible.possible_duplicate",
    "citeproof.rules.numerals.IN_WORDS": "citeproof.rules.quotes.number_words.IN_WORDS",
    "citeproof.rules.numerals.splits_a_number": "citeproof.rules.quotes.number_words.splits_a_number",
    "citeproof.rules.numerals.value_of_words": "citeproof.rules.quotes.number_words.value_of_words",
}
