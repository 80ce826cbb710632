"""What a report hides: personal details anywhere, and people's names in their own reviews."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fastaspect.corpus.access import content_of, details_of
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.details import Label
from fastaspect.io.people import named_within, names_people
from fastaspect.report.masking import MASK, masked, without_addresses
from fastaspect.text.flat import FLAG_BITS
from fastaspect.text.word_table import english_table

# Among so many of the commonest English words, one is a name only with a capital: Will, or Rose.
_EVERYDAY_WORDS = 3000
# A word is a name throughout a file if this share of its uses are in the reviews of its bearer.
_OWN_USES = 0.3
# Scripts from this code point on set no spaces between words.
_UNSPACED = 0x2E80


@dataclass(frozen=True, eq=False)
class Masker:
    """Each method keeps a text's length. With `keeps_details`, none changes anything."""

    corpus: Corpus
    keeps_details: bool

    def review(self, review: int, text: str) -> str:
        """`text` is the review's, or a part of it."""
        return self.among([review], text)

    def among(self, reviews: Iterable[int], text: str) -> str:
        """For a text that may come from any of these reviews."""
        if self.keeps_details:
            return text
        own = (self._people[review] for review in reviews) if self._people else ()
        for name in {word for names in own if names for word in str(names).split()}:
            text = _without_name(text, name, capitalised=name in self._everyday)
        return masked(text)

    def phrase(self, text: str) -> str:
        """For a theme's name, a seed or a remark."""
        if self.keeps_details:
            return text
        for name in self._names:
            text = _without_name(text, name, capitalised=False) if name in text.lower() else text
        return masked(text)

    def label(self, text: str) -> str:
        """For an entity or a column's value, which may well be a long number."""
        return text if self.keeps_details else without_addresses(text)

    @cached_property
    def _people(self) -> Sequence[Label]:
        details, texts = details_of(self.corpus), self.corpus.texts
        columns = [cells for name, cells in details.columns.items() if names_people(name)]
        if columns and texts:
            return named_within(texts, [*columns, *filter(None, [details.people])])
        return details.people or ()

    @cached_property
    def _everyday(self) -> frozenset[str]:
        return frozenset(english_table().vocabulary.words[:_EVERYDAY_WORDS])

    @cached_property
    def _names(self) -> list[str]:
        own = Counter(word for names in self._people if names for word in str(names).split())
        if not own:
            return []
        tokens = content_of(self.corpus).tokens()
        uses = np.bincount(tokens.codes >> FLAG_BITS, minlength=len(tokens.words)).tolist()
        counts = zip(tokens.words, uses, strict=True)
        return [word for word, count in counts if own[word] > max(_OWN_USES * count, 1)]


def _without_name(text: str, name: str, *, capitalised: bool) -> str:
    def hidden(found: re.Match[str]) -> str:
        return found[0] if capitalised and found[0].islower() else MASK * len(found[0])

    is_spaced = ord(name[0]) < _UNSPACED
    pattern = rf"(?<![^\W\d_]){re.escape(name)}(?![^\W\d_])" if is_spaced else re.escape(name)
    return re.sub(pattern, hidden, text, flags=re.IGNORECASE)
