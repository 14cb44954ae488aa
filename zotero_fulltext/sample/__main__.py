"""Write the demonstration's library in the given folder, and print the path of its config file."""

import sys
from pathlib import Path

from citeproof_shared.streams import print_in_utf8
from zotero_fulltext.sample import write_sample_library
from zotero_fulltext.sample.papers import MORE_TRIALS, PAPERS

print_in_utf8()
print(write_sample_library(Path(sys.argv[1]), PAPERS + MORE_TRIALS))
