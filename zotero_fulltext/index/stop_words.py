"""The commonest English words, which say little about a paper."""

import re

STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about after also among an and any are as at be been being between both but by can could did do does
        during each for from had has have how i if in into is it its many may much no not of on or our s should so some
        such than that the their them there these they this those to was we were what when where whether which while
        who whom whose why will with would""",
    )
)
"""A stop word must match like any other, but has no other forms, and ranks only when the query has nothing else."""
