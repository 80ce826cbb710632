"""Columns of labelled opinions: positive, negative, neutral, empty for no mention, or "?"."""

from collections.abc import Sequence

from fastaspect.corpus.labels import is_label, sign_of
from fastaspect.errors import InputError, warn
from fastaspect.io import names
from fastaspect.io.batches import Batch
from fastaspect.io.cells import as_text

_NOT_LABELLED = "?"


class LabelColumns:
    """Gathers the columns named like `aspects` or, given none, all that hold labels."""

    def __init__(self, aspects: Sequence[str]) -> None:
        self._aspects = aspects
        self._columns: dict[str, list[str | None]] = {}
        self._count = 0
        self._listing = ""

    def read(self, batch: Batch) -> Batch:
        chunk = batch.chunk
        self._listing = chunk.listing
        for aspect in self._aspects or dict.fromkeys(filter(None, chunk.header)):
            if (index := chunk.find(aspect)) is None or index in batch.layout.text:
                continue
            cells = [as_text(cell).strip() for cell in chunk.column(index)]
            filled = [cell for cell in cells if cell not in ("", _NOT_LABELLED)]
            holds_labels = 2 * sum(map(is_label, filled)) > len(filled)
            if self._aspects or aspect in self._columns or holds_labels:
                for row, cell in enumerate(cells):
                    if cell != _NOT_LABELLED:
                        sign_of(cell, chunk.place(row, index))
                column = self._columns.setdefault(aspect, [])
                column += [None] * (self._count - len(column))
                column += [None if cell == _NOT_LABELLED else cell for cell in cells]
        self._count += len(batch)
        return batch

    def opinions(self) -> dict[str, list[str | None]]:
        if not self._columns:
            wanted = f"is named like an aspect ({names.listed(self._aspects)})"
            raise InputError(
                f"no column of the labelled file {wanted if self._aspects else 'holds labels'}; "
                f"{self._listing}. Write one to correct with: fastaspect label"
            )
        if lacking := [aspect for aspect in self._aspects if aspect not in self._columns]:
            warn(f"the labelled file has no column for {names.listed(lacking)}")
        return {
            aspect: column + [None] * (self._count - len(column))
            for aspect, column in self._columns.items()
        }
