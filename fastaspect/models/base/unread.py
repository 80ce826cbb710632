"""The warning that a model cannot read much of the text, given once however it is batched."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakSet

import numpy as np

from fastaspect._utils.arrays import Floats32, Ints, Mask
from fastaspect.corpus.content import Content
from fastaspect.errors import warn
from fastaspect.text.flat import Tokens
from fastaspect.text.identification import identify
from fastaspect.text.languages import AUTO, NAMES

# Each ends the sentence "3 of 5 reviews".
UNKNOWN_WORDS = "are in words that the model has not learnt"
NO_PHRASES = "have no phrase that the model knows"

# Reviews with no text are common and mislead nobody, so it takes this share of them to warn.
_MOST_WITHOUT_TEXT = 0.5
_SAMPLED_TOKENS = 24
# A language is named if it has this share of the unread reviews, of which some are looked at.
_LEAST_NAMED, _IDENTIFIED = 0.15, 300


class Unread(NamedTuple):
    """Which reviews a model gets nothing from, and which of those have text all the same.

    It takes more than `tolerance` of all reviews, unread though they have text, to warn. The
    warning blames none of the `known` languages.
    """

    reviews: Mask
    with_text: int
    cause: str
    tolerance: float
    known: tuple[str, ...] = ()

    @classmethod
    def of(cls, reviews: Mask, tokens: Tokens, cause: str, tolerance: float = 0.1) -> "Unread":
        return cls(reviews, int(np.count_nonzero(tokens.lengths[reviews])), cause, tolerance)


@dataclass
class _Tally:
    total: int = 0
    unread: int = 0
    with_text: int = 0
    cause: str = ""
    tolerance: float = 1.0
    languages: Counter[str] = field(default_factory=Counter)
    counted: WeakSet[Content] = field(default_factory=WeakSet)

    def add(self, content: Content, unread: Unread) -> None:
        if content not in self.counted:
            self.counted.add(content)
            self.total += len(unread.reviews)
            self.unread += int(np.count_nonzero(unread.reviews))
            self.with_text += unread.with_text
            if unread.tolerance <= self.tolerance:
                self.cause, self.tolerance = unread.cause, unread.tolerance
            if unread.with_text > unread.tolerance * len(content) and content.source != "phrases":
                tokens = content.tokens()
                rows = np.flatnonzero(unread.reviews & (np.diff(tokens.offsets) > 0))
                for code, count in likely_languages(tokens, rows, content.language).items():
                    self.languages["" if code in unread.known else code] += count

    @property
    def is_due(self) -> bool:
        mostly_empty = self.unread > _MOST_WITHOUT_TEXT * self.total
        return mostly_empty or self.with_text > self.tolerance * self.total


_tally: ContextVar[_Tally | None] = ContextVar("tally", default=None)


@contextmanager
def unwarned() -> Iterator[_Tally]:
    """Calls inside the block neither warn nor add to the count of a block around it."""
    token = _tally.set(tally := _Tally())
    try:
        yield tally
    finally:
        _tally.reset(token)


@contextmanager
def one_warning() -> Iterator[_Tally]:
    """Count the unread reviews of all calls inside the block, each once, and warn at its end."""
    if outer := _tally.get():
        yield outer
        return
    with unwarned() as tally:
        yield tally
    if tally.is_due:
        cause = f"are empty or {tally.cause}" if tally.with_text else "have no text"
        if tally.with_text == tally.unread:
            cause = tally.cause
        warn(
            f"{tally.unread:,} of {tally.total:,} reviews {cause}{named(tally.languages)}, "
            "so their ratings say nothing about any aspect"
        )


def likely_languages(tokens: Tokens, rows: Ints, given: str) -> Counter[str]:
    """About how many of these reviews are in each language. The `given` one counts as ""."""
    step = len(rows) // _IDENTIFIED + 1
    found = Counter(identify(tokens.take(rows[::step])).tolist())
    # Text in no language at all is taken for English.
    found[""] = found.pop("en" if given == AUTO else given, 0)
    return Counter({language: count * step for language, count in found.items()})


def named(languages: Counter[str]) -> str:
    least = _LEAST_NAMED * languages.total()
    names = [NAMES[code] for code, count in languages.most_common() if code and count > least]
    return f" (most likely {' and '.join(names)})" if names else ""


def report(content: Content, unread: Unread) -> None:
    if _tally.get() is None and not np.count_nonzero(unread.reviews):
        return
    with one_warning() as tally:
        tally.add(content, unread)


def is_warning_due() -> bool:
    """Whether the `one_warning` block around this call would warn if it ended now."""
    tally = _tally.get()
    return tally is not None and tally.is_due


def sampled_sums(tokens: Tokens, values: Floats32) -> Floats32:
    """Each word's value, summed over enough evenly spaced tokens to show a review's language."""
    return tokens.sums(values, _SAMPLED_TOKENS)
