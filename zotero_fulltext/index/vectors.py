"""One vector for each item, for search by meaning.

They stand in one file beside the generations, so that rebuilding the index keeps them and deleting the file ends them.
"""

import io
import json
import os
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from citeproof_shared.errors import UserError
from citeproof_shared.files import write_atomically
from zotero_fulltext.text.format_version import refuse_newer

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

VECTORS = "meaning.npz"
FORMAT_VERSION = 1
ENABLE_ADVICE = "Run `zotero-fulltext convert-new --meaning`."


@dataclass(frozen=True)
class ModelFiles:
    """Where a sentence model lies on this machine."""

    name: str
    """As the config gives it: a name on the Hugging Face Hub, or a folder."""
    network: str
    """The path of the ONNX file."""
    tokenizer: str
    state: str
    """What `file_state` said of the two files when the model was taken into use."""

    @property
    def is_unchanged(self) -> bool:
        """Whether both files are still the ones that made the vectors."""
        return self.state == file_state(self.network, self.tokenizer)


@dataclass(frozen=True)
class Vectors:
    """The items' vectors, and the model that made them."""

    model: ModelFiles
    names: list[str]
    """The `ListedItem.name` of each row of the matrix."""
    sources: list[str]
    """A hash of what each row was made from."""
    matrix: "NDArray[np.float32]"
    """Each row has length 1."""


def file_state(*paths: str | Path) -> str:
    """Return a value that changes whenever one of the files may have. It is empty if one is missing."""
    try:
        return " ".join(f"{status.st_size} {status.st_mtime_ns}" for status in map(os.stat, paths))
    except OSError:
        return ""


def read_vectors(root: Path) -> Vectors:
    """Return the vectors of an output folder, or raise a `UserError` if it has none that can be read."""
    import numpy as np  # A conversion without vectors does not load it.

    try:
        with np.load(root / VECTORS) as stored:
            header = json.loads(stored["header"].tobytes())
            refuse_newer(header, FORMAT_VERSION)
            matrix = stored["matrix"].astype(np.float32)
        return Vectors(ModelFiles(**header["model"]), header["names"], header["sources"], matrix)
    except FileNotFoundError:
        raise UserError(
            "meaning_not_enabled", f'Search by meaning is not set up. {ENABLE_ADVICE} Or use search_mode="question".'
        ) from None
    except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise UserError("meaning_unavailable", f"The stored vectors cannot be read. {ENABLE_ADVICE}") from error


def write_vectors(root: Path, vectors: Vectors) -> None:
    """Store the vectors at half precision, so that a reader sees all of the old ones or all of the new."""
    import numpy as np

    header = {
        "format_version": FORMAT_VERSION,
        "model": vars(vectors.model),
        "names": vectors.names,
        "sources": vectors.sources,
    }
    header_bytes = np.frombuffer(json.dumps(header).encode("ascii"), dtype=np.uint8)
    archive = io.BytesIO()
    np.savez(archive, header=header_bytes, matrix=vectors.matrix.astype(np.float16))
    write_atomically(root / VECTORS, archive.getvalue())
