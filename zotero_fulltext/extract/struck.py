"""Write struck-out text as Markdown does, and keep it apart from the text that replaces it."""

import re
from itertools import zip_longest

MARK = "~~"
_IN_TAGS = re.compile(f"(<su[bp]>){MARK}([^~]*){MARK}(</su[bp]>)")
_MEETING_MARKS = re.compile(f"{MARK}( *){MARK}")


def marked(text: str) -> str:
    """Return a run's text between the marks, inside any spaces at its ends."""
    inner = text.strip()
    return text.replace(inner, f"{MARK}{inner}{MARK}")


def set_apart(line: str) -> str:
    """Put spaces around each struck piece of a line, so that `~~48~~52` is never read as 4852.

    A piece inside a word moves behind it, which leaves the word whole: `0.~~50~~98` becomes `0.98 ~~50~~`.
    """
    line = _IN_TAGS.sub(rf"{MARK}\1\2\3{MARK}", _MEETING_MARKS.sub(r"\1", line))
    before, *rest = _MEETING_MARKS.sub(r"\1", line).split(MARK)
    waiting: list[str] = []
    for struck, after in zip_longest(rest[::2], rest[1::2], fillvalue=""):
        waiting.append(f" {MARK}{struck}{MARK} ")
        word_end = ""
        if before[-1:].strip():
            word_end, space, _ = after.partition(" ")
            before += word_end
            if not space:
                continue
        before += "".join(waiting) + after.removeprefix(word_end)
        waiting = []
    return " ".join((before + "".join(waiting)).split())
