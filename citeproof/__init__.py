"""The audit record of a systematic review, in which every quote is checked against its paper."""

from citeproof._compat import moves
from citeproof_shared.moved import keep_importable

keep_importable(moves.MODULES, moves.NAMES)
