"""Back a review up, and restore one."""

import os
import re
from pathlib import Path

from citeproof.model.history import Backup, Restored
from citeproof.store.home import Home
from citeproof.store.review_file import ReviewFile
from citeproof_shared.errors import UserError
from citeproof_shared.stamps import now


def back_up(file: ReviewFile, output: Path) -> Backup:
    """Write the review into a new file. `output` is that file, or a folder for it."""
    from citeproof.store.backups import head_of, put_in_new_place, whole_copy  # It loads sqlite-utils.

    target = _backup_path(output, file.path.stem)
    try:
        with whole_copy(file.path, target.parent, may_be_in_use=True) as copy:
            entries, head_hash = head_of(copy)
            if not put_in_new_place(copy, target):
                raise UserError("invalid_output", f"{target} exists, and a backup replaces nothing. Give another name.")
    except OSError as error:
        raise UserError(
            "invalid_output", f"{target} cannot be written ({error.strerror}). Give another place."
        ) from error
    return {"output": str(target), "bytes": target.stat().st_size, "chain_length": entries, "head_hash": head_hash}


def _backup_path(output: Path, review_id: str) -> Path:
    """Return the file to write. In a folder, it gets the first free name such as `rev-1a2b3c4d-20240229-130500.db`."""
    if output.suffix and not os.path.isdir(output):
        return output
    stamp = re.sub("[-:Z]", "", now()).replace("T", "-")
    target = output / f"{review_id}-{stamp}.db"
    number = 1
    while os.path.exists(target):
        number += 1
        target = output / f"{review_id}-{stamp}-{number}.db"
    return target


def restore(home: Home, backup: Path) -> Restored:
    """Add a backup to the reviews, under its own id if that is free and otherwise under a new one."""
    from citeproof.store.backups import whole_copy  # It loads sqlite-utils.

    if not os.path.isfile(backup):
        raise UserError("invalid_file", f"{backup} is not a file. Give one that `citeproof backup` wrote.")
    with home.refusing_unwritable(), whole_copy(backup, home.reviews_folder, may_be_in_use=False) as copy:
        with ReviewFile(copy, home.author()).reading() as reader:
            description = reader.row("select review_id, title from review")
            entries, head_hash = reader.head()
            edits = reader.breaches()
        if description is None:
            raise UserError("review_unavailable", f"{backup.name} has lost its title row. Use an earlier backup.")
        original_id = str(description["review_id"])
        review_id = home.adopt(copy, original_id)

    warnings = []
    if review_id != original_id:
        warnings.append(
            f"The id {original_id} is taken, and that review was left as it is. The backup is now a second review, "
            f"{review_id}. The two are not merged, so go on with only one."
        )
    if edits:
        warnings.append(f"The backup was edited outside CiteProof in {len(edits)} place(s); see `citeproof verify`.")
    return {
        "review_id": review_id,
        "original_review_id": original_id,
        "title": description["title"],
        "chain_length": entries,
        "head_hash": head_hash,
        "warnings": warnings,
    }
