"""The audit record of a systematic review, in which every quote is checked against its paper."""

from citeproof._compat import MODULES, NAMES
from citeproof_shared.moved import keep_importable

keep_importable(MODULES, NAMES)
