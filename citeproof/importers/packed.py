"""The records of a file, kept compressed until they are saved. As objects, half a million would not fit in memory."""

import pickle
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import overload

from citeproof.importers.fields import Reference

_BATCH_BYTES = 1_000_000


class PackedReferences(Sequence[Reference]):
    """A sequence of references that is quick to go through in order, and slow to index."""

    def __init__(self, references: Iterable[Reference]) -> None:
        self._count = 0
        self._batches: list[bytes] = []
        batch: list[bytes] = []
        size = 0
        for reference in references:
            self._count += 1
            batch.append(pickle.dumps([getattr(reference, name) for name in Reference.__slots__]))
            size += len(batch[-1])
            if size > _BATCH_BYTES:
                self._add_batch(batch)
                batch = []
                size = 0
        self._add_batch(batch)

    def _add_batch(self, batch: list[bytes]) -> None:
        self._batches.append(zlib.compress(pickle.dumps(batch), zlib.Z_BEST_SPEED))

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Reference]:
        for batch in self._batches:
            for values in pickle.loads(zlib.decompress(batch)):
                yield Reference(*pickle.loads(values))

    @overload
    def __getitem__(self, index: int) -> Reference: ...
    @overload
    def __getitem__(self, index: slice) -> list[Reference]: ...
    def __getitem__(self, index: int | slice) -> Reference | list[Reference]:
        if isinstance(index, slice):
            return list(self)[index]
        position = range(self._count)[index]
        return next(islice(self, position, None))
