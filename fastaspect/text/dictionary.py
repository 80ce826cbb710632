"""A further language as the general model knows it: each word's English meaning and embedding."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils import storage
from fastaspect._utils.arrays import Ids
from fastaspect.text.languages import FOLDER
from fastaspect.text.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Dictionary:
    """The forms of a word share an entry. `entries` and `odds` have a row for each form.

    An entry's `meanings` are two rows of the English table, whose topics add up to its own. The
    first translates it, after the row in `modifiers` where it takes two words: "power outage".
    `embeddings` and `odds` are as in that table.
    """

    vocabulary: Vocabulary
    entries: NDArray[np.uint16]
    odds: NDArray[np.int8]
    meanings: Ids
    modifiers: Ids
    embeddings: NDArray[np.int8]

    def pack(self) -> dict[str, Any]:
        names = "entries", "odds", "meanings", "modifiers", "embeddings"
        return self.vocabulary.pack() | {name: getattr(self, name) for name in names}

    @classmethod
    def unpack(cls, record: storage.Record, n_english_rows: int, width: int) -> "Dictionary":
        """`width` is that of the English embeddings."""
        vocabulary = Vocabulary.unpack(record)
        meanings = record.ids("meanings", n_english_rows, None, 2)
        n_forms, n_entries = vocabulary.first_pair, len(meanings)
        # Format 1 had no modifiers.
        record = record.with_defaults(modifiers=np.zeros(n_entries, np.int32))
        return cls(
            vocabulary,
            record.array("entries", np.uint16, n_forms, within=(0, n_entries - 1)),
            record.array("odds", np.int8, n_forms, within=None),
            meanings,
            record.ids("modifiers", n_english_rows, n_entries),
            record.array("embeddings", np.int8, n_entries, width, within=None),
        )


@dataclass(frozen=True)
class BundledDictionaries(Mapping[str, Dictionary]):
    """By language code. Each is loaded on first use."""

    n_english_rows: int
    width: int

    def __getitem__(self, language: str) -> Dictionary:
        if language not in self:
            raise KeyError(language)
        return _load(language, self.n_english_rows, self.width)

    def __contains__(self, language: object) -> bool:
        return language in _bundled()

    def __iter__(self) -> Iterator[str]:
        return iter(_bundled())

    def __len__(self) -> int:
        return len(_bundled())


@cache
def _bundled() -> list[str]:
    return sorted(path.stem for path in (FOLDER / "languages").glob("*.npz"))


@cache
def _load(language: str, n_english_rows: int, width: int) -> Dictionary:
    with storage.reading(FOLDER / "languages" / f"{language}.npz") as record:
        return Dictionary.unpack(record, n_english_rows, width)
