"""What only programs written for an earlier release use. The rest of the package never imports from here."""

from citeproof._compat import moves, moves_importers, moves_rules, moves_screening

MODULES = moves.MODULES
NAMES = moves.NAMES | moves_importers.NAMES | moves_rules.NAMES | moves_screening.NAMES
