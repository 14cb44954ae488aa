"""CNKI's and NoteExpress's text, in which each value is labelled like a column of a table."""

from citeproof.importers.headings import is_known
from citeproof.importers.spreadsheet_columns import labelled_entry
from citeproof.importers.tagged import Dialect, Tags, Values, at_line_start


def _values(tags: Tags) -> Values:
    return {field: list(values) for field, values in labelled_entry(0, tags).values.items()}


DIALECTS = {
    # `Title-题名: ...`. The user chooses the fields, so no one of them always comes first.
    "cnki": Dialect(
        start=at_line_start("(?:SrcDatabase-来源库|Title-题名)[:：]"),
        tag="([A-Za-z]+-(?:[\u4e00-\u9fff/]+|DOI|ISSN|ISBN|CN))[:：]",
        first="",
        last=None,
        once=(("Title-题名", "Title-题名"),),
        values=_values,
        is_used=is_known,
    ),
    # `{Reference Type}: Journal Article`
    "noteexpress": Dialect(
        start=at_line_start(r"\{Reference Type\}[:：]"),
        tag=r"\{([^{}\n]{1,60})\}[:：]",
        first="Reference Type",
        last=None,
        once=(("Title", "Title"),),
        values=_values,
        is_used=is_known,
    ),
}
