"""Reads files into a corpus whose texts wait on disk, for work that quotes only a few of them."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from tempfile import SpooledTemporaryFile
from typing import IO, Any, cast

from fastaspect.corpus.access import assemble, content_of, details_of
from fastaspect.corpus.corpus import Corpus
from fastaspect.io.batches import Batch, BatchReader
from fastaspect.io.reviews import gather

# Texts of up to this many bytes never touch the disk.
_IN_MEMORY = 1 << 26


class _Texts(Sequence[str]):
    """All are added before any is read, and one thread reads them."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._offsets = file, array("q", [0])

    def added(self, batch: Batch) -> Batch:
        encoded = [text.encode("utf-8", "surrogatepass") for text in batch.texts]
        for each in encoded:
            self._offsets.append(self._offsets[-1] + len(each))
        self._file.write(b"".join(encoded))
        return batch

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, row: Any) -> Any:
        if isinstance(place := range(len(self))[row], range):
            return tuple(map(self.__getitem__, place))
        start, stop = self._offsets[place : place + 2]
        self._file.seek(start)
        return self._file.read(stop - start).decode("utf-8", "surrogatepass")


@contextmanager
def spooled(reader: BatchReader, batches: Iterable[Batch]) -> Iterator[Corpus]:
    """One corpus of a reader's batches. Its texts can be read only inside the block."""
    with SpooledTemporaryFile(_IN_MEMORY) as file:
        texts = _Texts(file)
        bare = gather(reader, map(texts.added, batches), keep_text=False)
        content = replace(content_of(bare), source="texts", texts=cast(tuple[str, ...], texts))
        columns = bare.overall, bare.entities, bare.aspect_ratings
        yield assemble(content, *columns, bare.scale, bare.aspect_scale, details_of(bare))
