"""Write the sample library in the given folder, and print the path of its config file."""

import sys
from pathlib import Path

from zotero_fulltext.sample import write_sample_library

print(write_sample_library(Path(sys.argv[1])))
