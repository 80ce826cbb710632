"""What every model knows of its task: the aspects with their seeds, the language and the scales."""

import re
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from fastaspect._utils.limits import MAX_ASPECTS, check_limit
from fastaspect._utils.storage import Record
from fastaspect.corpus.access import content_of
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.scale import Scale
from fastaspect.errors import InputError
from fastaspect.seeds.sets import Seeds, SeedsLike, check_seeds
from fastaspect.text import check_language

_NOT_SEEDS = {"and", "or", "of", "for", "to", "from", "in", "on", "the", "rating", "score", "stars"}


@dataclass(frozen=True)
class Setting:
    """The aspects with their seeds, the language and the scales."""

    seeds: Seeds
    language: str
    scale: Scale
    aspect_scale: Scale

    @property
    def aspects(self) -> list[str]:
        return list(self.seeds)

    @classmethod
    def of(cls, seeds: SeedsLike, corpus: Corpus) -> "Setting":
        words: Seeds
        if isinstance(seeds, Integral):
            check_limit("the number of aspects", int(seeds), MAX_ASPECTS)
            if isinstance(seeds, bool) or seeds < 1:
                raise InputError(f"seeds as a number of aspects must be at least 1; got {seeds}")
            words = {f"aspect_{number + 1}": [] for number in range(int(seeds))}
        elif seeds is not None:
            words = check_seeds(seeds)
        elif corpus.aspect_ratings:
            words = {aspect: _words_of(aspect) for aspect in corpus.aspect_ratings}
        else:
            raise InputError(
                "give seeds, such as 'hotels' or {'room': ['room', 'bed']}: the corpus has no "
                "aspect ratings to take the aspects from"
            )
        return cls(words, content_of(corpus).main_language, corpus.scale, corpus.aspect_scale)

    def pack(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def unpack(cls, record: Record) -> "Setting":
        return cls(
            check_seeds(record.value("seeds", dict)),
            check_language(record.value("language", str)),
            Scale.of(record.value("scale", list)),
            Scale.of(record.value("aspect_scale", list)),
        )


def _words_of(name: str) -> list[str]:
    """The seeds that an aspect's name offers: "pay_and_benefits" gives pay and benefits."""
    words = re.findall(r"[^\W_]+", name)
    return [word for word in words if word.lower() not in _NOT_SEEDS] or words
