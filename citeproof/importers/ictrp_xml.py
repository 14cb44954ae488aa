"""The XML of the WHO's trial search portal (ICTRP), whose elements are named like the columns of its CSV."""

import re
from collections.abc import Iterator

from citeproof.importers.decoding import Text
from citeproof.importers.fields import Entry
from citeproof.importers.spreadsheet_columns import labelled_entry
from citeproof.importers.xml_records import records, text_of

START = re.compile(r"<Trials_downloaded_from_ICTRP[\s>/]", re.IGNORECASE)


def read(text: Text, _strays: list[int]) -> Iterator[Entry]:
    """Yield an entry for each trial."""
    for line, trial in records(text, ["trial"]):
        yield labelled_entry(line, {element.tag: [text_of(element).strip()] for element in trial})
