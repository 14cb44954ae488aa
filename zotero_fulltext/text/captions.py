"""The words that begin the caption of a table or a figure, as parts of a pattern that ignores case.

The extractor and the outline both build their patterns from these. A change to a word that the extractor uses changes
the converted text, so `recipes.VERSION` must then be raised.
"""

PREFIXES = r"Supplement(?!ed\b|ing\b)\w+|Appendix|Extended Data"
"""What may stand before the word, as in `Supplementary Table 2`."""

# `Tab.` also stands for a tablet, as in `Tab. 500 mg` and `tab. 2 times a day`.
_SHORT_TABLE_WORD = r"(?-i:Tab|TAB)\b(?!\.?\s*[\d.,]+\s*(?:[mµμ]?g|mcg|IU|times|x)\b)"
# Some journals space out the letters: `T A B L E 1`.
TABLE_WORDS = rf"T ?A ?B ?L ?[EA]|Tabel(?:a|le)|Tableau|{_SHORT_TABLE_WORD}"
TABLE_STEMS = r"Quadro|Cuadro|表"
"""These also name a table with more letters after them, as in `Quadros` or `表一`."""
FIGURE_WORDS = r"F ?I ?G ?U ?R ?[EA]|Fig|Abbildung|Scheme|Box|Chart|图"
