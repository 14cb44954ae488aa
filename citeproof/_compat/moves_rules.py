"""Where the released names of the rules modules are now."""

NAMES: dict[str, str] = {
    "citeproof.rules.numerals.IN_WORDS": "citeproof.rules.quotes.number_words.IN_WORDS",
    "citeproof.rules.numerals.splits_a_number": "citeproof.rules.quotes.number_words.splits_a_number",
    "citeproof.rules.numerals.value_of_words": "citeproof.rules.quotes.number_words.value_of_words",
}
