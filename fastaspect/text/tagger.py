"""English parts of speech. training.tagger.py makes the weights."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fastaspect._kernels.text import tagger as kernel
from fastaspect.text.word_index import Lines, WordIndex

WEIGHTS_PATH = Path(__file__).parent.parent / "data" / "tagger.npz"


class Tag(IntEnum):
    """Universal tags, with names as nouns and with the two participles apart from verbs."""

    NOUN = 0
    ADJECTIVE = 1
    ADVERB = 2
    VERB = 3
    PARTICIPLE = 4
    GERUND = 5
    AUXILIARY = 6
    DETERMINER = 7
    PRONOUN = 8
    PREPOSITION = 9
    CONJUNCTION = 10
    SUBORDINATOR = 11
    NUMBER = 12
    PARTICLE = 13
    PUNCTUATION = 14
    OTHER = 15


NO_TAG = kernel.UNTAGGED


@dataclass(frozen=True, eq=False)
class Tagger:
    """A lexicon and weights. Entry 0 of `classes` and `usual_tags` is for unknown words."""

    entries: dict[str, int]
    classes: NDArray[np.uint32]
    usual_tags: NDArray[np.uint8]
    weights: NDArray[np.int8]

    @cached_property
    def _index(self) -> WordIndex:
        return WordIndex(self.entries)

    def describe(self, words: Lines) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
        """What the kernel needs of each word, and its tag if it hardly ever takes another."""
        entries = self._index.find(words)
        described = np.empty((words.n_words, 4), np.uint32)
        kernel.describe(words.text, described)
        described[:, -1] = self.classes[entries]
        return described, self.usual_tags[entries]

    def tag(
        self, codes: NDArray[np.uint32], words: NDArray[np.uint32], usual_tags: NDArray[np.uint8]
    ) -> NDArray[np.uint8]:
        tags = np.empty(len(codes), np.uint8)
        kernel.tag(codes, words, usual_tags, self.weights, tags)
        return tags

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path,
            words=np.frombuffer("\n".join(self.entries).encode(), np.uint8),
            classes=self.classes,
            usual_tags=self.usual_tags,
            weights=self.weights,
        )


def has_digit(described: NDArray[np.uint32]) -> NDArray[np.bool_]:
    return np.asarray(described[:, 2] & 1, np.bool_)


@cache
def bundled_tagger() -> Tagger:
    with np.load(WEIGHTS_PATH) as saved:
        words = saved["words"].tobytes().decode().split("\n")
        entries = {word: entry for entry, word in enumerate(words, 1)}
        return Tagger(entries, saved["classes"], saved["usual_tags"], saved["weights"])
