"""A phrase model's heads and modifiers, and how a corpus's phrases map onto them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ids, Ints
from fastaspect._utils.storage import Record, pack_strings
from fastaspect.models.base.setting import Setting
from fastaspect.text import normalise_head, normalise_modifier
from fastaspect.text.flat import NEGATION, Phrases


class Indexed(NamedTuple):
    """Phrases in a model's ids. `origins` is each one's place among the corpus's phrases."""

    heads: Ids
    modifiers: Ids
    offsets: Ints
    origins: Ints


@dataclass(frozen=True, eq=False)
class PhraseVocabulary:
    """Words by falling frequency, so that the hot rows of every table lie together.

    A phrase whose modifier is a seed ("dirty carpet") counts under that seed as its head, which
    binds it to the seed's aspect. `bound_heads` has that head for each modifier, or -1.
    """

    heads: tuple[str, ...]
    modifiers: tuple[str, ...]
    bound_heads: Ids

    @classmethod
    def of(
        cls, phrases: Phrases, weights: Ints | None, setting: Setting, min_count: int
    ) -> tuple["PhraseVocabulary", Floats, set[str]]:
        """The vocabulary, which aspects each head is a seed of (0 or 1), and the seeds found."""
        seeds = {word for words in setting.seeds.values() for word in words}
        as_head = {seed: normalise_head(seed, setting.language) for seed in seeds}
        as_modifier = {seed: normalise_modifier(seed, setting.language) for seed in seeds}
        head_of_modifier = {as_modifier[seed]: as_head[seed] for seed in sorted(seeds)}
        terms = set(as_head.values())

        head_counts: Counter[str] = Counter()
        for head, count in _counted(phrases.head_words, phrases.heads, weights):
            backs_off = count < min_count and head not in terms
            head_counts[_last_word(head) if backs_off else head] += count
        modifier_counts: Counter[str] = Counter()
        bound = {}
        for modifier, count in _counted(phrases.modifier_words, phrases.modifiers, weights):
            bare = modifier if modifier in head_of_modifier else modifier.removeprefix(NEGATION)
            if bare in head_of_modifier:
                bound[modifier] = head_of_modifier[bare]
                head_counts[bound[modifier]] += count
            modifier_counts[modifier] += count
        heads = _by_frequency(head_counts, min_count, terms)
        modifiers = _by_frequency(modifier_counts, min_count, bound)

        head_ids = {head: index for index, head in enumerate(heads)}
        aspects_of = {term: np.zeros(len(setting.seeds)) for term in terms}
        for aspect, words in enumerate(setting.seeds.values()):
            for word in words:
                aspects_of[as_head[word]][aspect] = 1
        is_seed, used = np.zeros((len(heads), len(setting.seeds))), set()
        for index, head in enumerate(heads):
            # "ocean view" is a view, and "internet access" is about the internet.
            for term in head, _last_word(head), head.partition(" ")[0]:
                if term in terms:
                    is_seed[index] = aspects_of[term]
                    used.add(term)
                    break
        bound_heads = np.array(
            [head_ids[bound[m]] if m in bound else -1 for m in modifiers], np.int32
        )
        found = {seed for seed in seeds if as_head[seed] in used}
        return cls(heads, modifiers, bound_heads), is_seed, found

    @cached_property
    def _head_ids(self) -> dict[str, int]:
        return {head: index for index, head in enumerate(self.heads)}

    @cached_property
    def _modifier_ids(self) -> dict[str, int]:
        return {modifier: index for index, modifier in enumerate(self.modifiers)}

    def index(self, phrases: Phrases, *, unknown_modifiers: bool = False) -> Indexed:
        """Drop phrases with an unknown word; an unknown modifier may instead get the next id."""
        head_id, unknown = self._head_ids.get, len(self.modifiers)
        own = [head_id(head, head_id(_last_word(head), -1)) for head in phrases.head_words]
        known = [self._modifier_ids.get(modifier, unknown) for modifier in phrases.modifier_words]
        modifiers = np.array(known, np.int32)[phrases.modifiers]
        bound = np.append(self.bound_heads, np.int32(-1))[modifiers]
        heads = np.where(bound < 0, np.array(own, np.int32)[phrases.heads], bound)
        kept = heads >= 0 if unknown_modifiers else (heads >= 0) & (modifiers != unknown)
        origins = np.flatnonzero(kept).astype(np.int64, copy=False)
        offsets = np.searchsorted(origins, phrases.offsets).astype(np.int64, copy=False)
        return Indexed(heads[origins], modifiers[origins], offsets, origins)

    def pack(self) -> dict[str, Any]:
        return {
            **pack_strings("known_heads", self.heads),
            **pack_strings("known_modifiers", self.modifiers),
            "bound_heads": self.bound_heads,
        }

    @classmethod
    def unpack(cls, record: Record) -> "PhraseVocabulary":
        heads, modifiers = record.strings("known_heads"), record.strings("known_modifiers")
        bound = record.array("bound_heads", np.int32, len(modifiers), within=(-1, len(heads) - 1))
        return cls(heads, modifiers, bound)


def _last_word(head: str) -> str:
    return head.rpartition(" ")[2]


def _counted(words: tuple[str, ...], ids: Ids, weights: Ints | None) -> list[tuple[str, int]]:
    counts = np.bincount(ids, weights, len(words)).astype(np.int64).tolist()
    return [(word, count) for word, count in zip(words, counts, strict=True) if count]


def _by_frequency(counts: Counter[str], min_count: int, always: Iterable[str]) -> tuple[str, ...]:
    kept = {word for word, count in counts.items() if count >= min_count}
    kept |= counts.keys() & always
    return tuple(sorted(kept, key=lambda word: (-counts[word], word)))
