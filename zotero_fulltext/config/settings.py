"""The keys of a config file."""

import os
import re
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo

from citeproof_shared.errors import UserError
from zotero_fulltext.text.recipes import Extractor

DEFAULT_MEANING_MODEL = "Xenova/all-MiniLM-L6-v2"
_MODEL_NAME = re.compile(r"\w[\w.-]*/[\w.-]+", re.ASCII)
_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")


def _folder(value: object, info: ValidationInfo) -> object:
    """Return a typed folder as a path, with `~` and variables expanded. A relative one starts at the config file."""
    if isinstance(value, Path):
        return value
    if not isinstance(value, str) or not value.strip():
        raise ValueError("must be a folder's path in double quotes")
    if re.search(r"[\x00-\x1f]", value):
        raise ValueError("holds a backslash that was read as an escape; write / or \\\\ instead")
    text = os.path.expandvars(value.strip().strip('"'))
    if os.name != "nt":
        if _WINDOWS_PATH.match(text):
            raise ValueError(f"is the Windows path {text}, but this is not Windows; give this machine's path")
        if text.startswith(("~\\", ".\\", "..\\")):
            text = text.replace("\\", "/")
    text = os.path.expanduser(text)
    if text.startswith(("~", "$", "%")):
        raise ValueError(f"starts with a name that is not known here: {text}; write the folder out")
    config_folder: Path = info.context if info.context else Path.cwd()
    return config_folder / text


def _optional_folder(value: object, info: ValidationInfo) -> object:
    return None if value in ("", None) else _folder(value, info)


def _model_name_or_folder(value: object, info: ValidationInfo) -> object:
    """Return `owner/model` as it is, unless there is such a folder, and anything else as a folder."""
    if value in ("", None):
        return DEFAULT_MEANING_MODEL
    folder = _folder(value, info)
    if isinstance(value, str) and _MODEL_NAME.fullmatch(value.strip()) and not os.path.isdir(str(folder)):
        return value.strip()
    return folder


def _as_list(value: object) -> object:
    """Take one folder, or none, in the place of a list of them."""
    if value in ("", None):
        return ()
    return (value,) if isinstance(value, str) else value


def _without_booleans(value: object) -> object:
    """Replace `true` and `false`, which would pass for 1 and 0, by what is refused as no number."""
    return None if isinstance(value, bool) else value


def _null_as_defaults(section: object) -> object:
    return {} if section is None else section


PositiveInt = Annotated[int, Field(gt=0), BeforeValidator(_without_booleans)]
Folder = Annotated[Path, BeforeValidator(_folder)]
OptionalFolder = Annotated[Path | None, BeforeValidator(_optional_folder)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class AcceptedMapping(_Section):
    """A PDF that the user vouches for, as long as its file keeps its name."""

    attachment_key: str
    source_name: str
    """The PDF's file name."""


class ImageOcr(_Section):
    """The Ollama server and model that read cropped figures and equations."""

    host: str = "localhost"
    port: PositiveInt = 11434
    model: str = "glm-ocr:q8_0"
    per_image_timeout_seconds: PositiveInt = 120
    enriched_suffix: str = "_ocr_eq"
    """Not used, since text is named by its hash."""


class Config(_Section):
    """The settings of one library and its output folder."""

    zotero_data_directory: OptionalFolder = None
    """Holds `zotero.sqlite` and `storage`. Leave it out for a library of `folders` alone."""
    output_root: Folder
    """Takes the Markdown and the index."""
    folders: Annotated[tuple[Folder, ...], BeforeValidator(_as_list)] = ()
    """Plain folders whose files are indexed, with those of the folders in them."""
    linked_attachments: OptionalFolder = None
    """Zotero's base directory for linked files. Without it, Zotero's own setting is used."""
    extractor: Extractor = "fast"
    ocr_languages: Annotated[str, Field(pattern=r"^[A-Za-z_]{1,20}(\+[A-Za-z_]{1,20}){0,4}$")] = "eng"
    """Tesseract's names for them, joined by `+`."""
    early_pages: PositiveInt = 3
    """How many pages are compared with the item to see that the PDF is its paper."""
    max_page_chars: PositiveInt = 12_000
    """How much of each of those pages is compared."""
    manually_accepted_attachment_keys: tuple[str, ...] = ()
    """PDFs that the user vouches for, whatever that comparison says."""
    manually_accepted_mappings: tuple[AcceptedMapping, ...] = ()
    """The same, but only while the attachment's file has that name."""
    zotero_root: OptionalFolder = None
    """Checked but not used: config files of `zotero-pdf-text` have it."""
    image_ocr: Annotated[ImageOcr, BeforeValidator(_null_as_defaults)] = Field(default_factory=ImageOcr)
    """The Ollama model that `ocr-images` asks."""
    meaning_model: Annotated[str | Path, BeforeValidator(_model_name_or_folder)] = DEFAULT_MEANING_MODEL
    """The sentence model of `convert-new --meaning`: its name on the Hugging Face Hub, or its folder."""

    def require_zotero(self) -> Path:
        """Return Zotero's data directory, or refuse what cannot be done in a library of folders alone."""
        if self.zotero_data_directory is None:
            raise UserError("config_required", "This needs Zotero. Set zotero_data_directory in the config.")
        return self.zotero_data_directory
