"""What both CiteProof servers need."""

from citeproof_shared._compat import moves
from citeproof_shared.moved import keep_importable

__version__ = "0.2.0"

keep_importable(moves.MODULES, moves.NAMES)
