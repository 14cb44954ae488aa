"""The files of plain folders, each with an item that is made from what the file says of itself."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from citeproof_shared.folding import storable
from citeproof_shared.people import given_and_family
from zotero_fulltext.config import Config
from zotero_fulltext.sources.file_register import FileRegister, key_from
from zotero_fulltext.sources.folder_scan import FolderScan
from zotero_fulltext.sources.self_description import RULES_VERSION, describe
from zotero_fulltext.text.description import Description
from zotero_fulltext.text.file_types import file_type_of
from zotero_fulltext.text.store import Conversion
from zotero_fulltext.zotero.attachments import Attachment
from zotero_fulltext.zotero.inventory import Collection
from zotero_fulltext.zotero.items import Details, Item

LIBRARY = "Folders"
"""The name of the library in which the folders are collections."""
# Such as `smith2020_supplement`, `Smith 2020 - Appendix 2` or `smith2020.table_S1`.
_NAME_OF_SUPPLEMENT = re.compile(
    r"""
    (?P<paper> .+? ) [-_.,( ]+
    (?: supp(?:l\w*|orting)? | append\w+ | e?tables?[-_ ]?s?\d | si | esm | mmc | s\d
        | additional (?= [-_ ]* (?: \d | $ | file | data | table | figure | material | info ) ) \w*
    ) (?![a-z]) .*
    """,
    re.IGNORECASE | re.VERBOSE,
)


class FolderFiles:
    """Lists the files of the config's folders. A file's item is its name until its text has been read."""

    def __init__(self, config: Config, listed_elsewhere: Iterable[Path]) -> None:
        self._config = config
        passed_over = [config.output_root, *filter(None, [config.zotero_data_directory]), *listed_elsewhere]
        self.scan = FolderScan(config.folders, passed_over)
        self._register = FileRegister(config.output_root)
        self._folder_of = dict(self.scan.files)
        self._keys = self._register.identify([path for path in self.scan.files if file_type_of(path)])
        self.unknown_folders = self._add_unreachable()
        """The folders that are not there, and have never had a file."""
        self._paths = {key: path for path, key in self._keys.items()}
        self._papers = {
            _without_suffix(path): path for path in self._keys if file_type_of(path) in ("pdf", "jats", "html", "epub")
        }
        self._papers |= {_without_suffix(path): path for path in self._keys if file_type_of(path) == "pdf"}

    def files(self) -> list[Attachment]:
        """Return every file, each paper before its supplements."""
        paths = sorted(self._folder_of, key=lambda path: self._paper_of(path) != path)
        return [self._attachment(path) for path in paths]

    def learn(self, file: Attachment, markdown: str, conversion: Conversion) -> Attachment:
        """Read what a file's text says of its work, and return the file with that item."""
        key = file.item.attachment_key
        description = describe(markdown, conversion, self._config)
        entries = self._register.entries
        entries[key] = replace(entries[key], description=description, rules_version=RULES_VERSION)
        return self._attachment(entries[key].path)

    def save(self) -> None:
        """Store the keys and what has been learned. Call it only under the output folder's lock."""
        entries = self._register.entries
        for path, key in self._keys.items():
            paper = self._named_paper(path)
            if paper and paper == self._paper_of(path):
                entries[key] = replace(entries[key], paper_key=self._keys[paper], paper_name=_name_of_paper(path))
        self._register.save()

    def _add_unreachable(self) -> list[Path]:
        """List the files that were last seen in a directory that is away, so that they keep their text."""
        unknown = []
        taken = set(self._keys.values())
        for directory, folder in self.scan.unreachable.items():
            entries = self._register.entries.items()
            away = {
                each.path: key for key, each in entries if key not in taken and directory in Path(each.path).parents
            }
            self._keys |= away
            self._folder_of |= dict.fromkeys(away, folder)
            if not away and os.path.isdir(directory):
                self._folder_of[str(directory)] = folder  # It is named in the place of its files.
            elif not away:
                unknown.append(directory)
        return unknown

    def _description(self, path: str) -> Description:
        entry = self._register.entries.get(self._keys.get(path, ""))
        if entry and entry.description and entry.rules_version == RULES_VERSION:
            return entry.description
        return Description()

    def _named_paper(self, path: str) -> str | None:
        """Return the path of the paper that lies beside this file, and whose supplement its name makes it."""
        name = _name_of_paper(path)
        return self._papers.get(str(Path(path).parent / name).casefold()) if name else None

    def _renamed_paper(self, path: str) -> str | None:
        """Return the path of this supplement's paper, if a rename or a move has parted the two.

        A supplement that has been named after another paper is no longer this one's.
        """
        entry = self._register.entries.get(self._keys.get(path, ""))
        if entry is None or entry.paper_key not in self._paths or _name_of_paper(path) not in ("", entry.paper_name):
            return None
        paper = self._paths[entry.paper_key]
        named = self._named_paper(path)
        return None if named and _without_suffix(named) == _without_suffix(paper) else paper

    def _paper_of(self, path: str) -> str:
        """Return the path of the paper whose supplement this file is, or else its own."""
        paper = self._renamed_paper(path) or self._named_paper(path)
        if paper is None:
            return path
        own_doi = self._description(path).doi.lower()
        return paper if own_doi in ("", self._description(paper).doi.lower()) else path

    def _key(self, path: str) -> str:
        return self._keys.get(path) or key_from(path)

    def _attachment(self, path: str) -> Attachment:
        paper = self._paper_of(path)
        description = self._description(paper)
        names = [given_and_family(author) for author in description.authors]
        file = Path(path)
        item = Item(
            attachment_key=self._key(path),
            parent_key=key_from(f"item {self._key(paper)}"),
            group_id=None,
            title=description.title or storable(Path(paper).name),
            creators="; ".join(f"{given} {family}".strip() for given, family in names),
            surnames=[family for _, family in names],
            year=description.year,
            doi=description.doi,
            pmid="",
            citation_key="",
            file_name=storable(file.name),
            in_folder=True,
        )
        details = Details(
            item_type="journalArticle" if description.doi else "document",
            library=LIBRARY,
            fields={name: value for name, value in [("date", item.year), ("venue", description.venue)] if value},
            creators=[("author", given, family) for given, family in names],
            tags=[],
            collections=[_collection(self._folder_of[path], file.parent)],
        )
        is_directory = file in self.scan.unreachable
        return Attachment(item, details, file, file.name, content_type="application/pdf" if is_directory else "")


def collections_of(files: Iterable[Attachment]) -> list[Collection]:
    """Return a collection for each directory with one of these files in it or below it."""
    paths: dict[str, str] = {}
    for file in files:
        for names, keys in file.details.collections:
            paths |= {key: "/".join(names[:depth]) for depth, key in enumerate(keys, 1)}
    return [Collection(key, path, LIBRARY) for key, path in paths.items()]


def _collection(folder: Path, directory: Path) -> tuple[list[str], list[str]]:
    """Return the names and the keys of the directories from a library's folder down to this one."""
    below = directory.relative_to(folder).parts if directory.is_relative_to(folder) else ()
    names = [storable(name) for name in (folder.name, *below)]
    return names, [key_from("/".join(names[:depth])) for depth in range(1, len(names) + 1)]


def _name_of_paper(path: str) -> str:
    """Return `smith` for `Smith_supplement.xlsx`, and "" for a name that is not a supplement's."""
    supplement = _NAME_OF_SUPPLEMENT.fullmatch(Path(path).stem)
    return supplement["paper"].casefold() if supplement else ""


def _without_suffix(path: str) -> str:
    return str(Path(path).with_suffix("")).casefold()
