"""What tells writers apart, and so may stand behind a change or a difference."""

import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Ints, divide
from fastaspect.analysis.analysed import Analysed
from fastaspect.analysis.findings.groups import Groups, is_version
from fastaspect.corpus.access import details_of
from fastaspect.corpus.details import Label
from fastaspect.corpus.labels import is_label
from fastaspect.text.languages import NAMES

# A column with more values than this leaves too few reviews in each to compare.
_MOST_VALUES = 50
# A column that states the verdict would explain any change of opinion away. It is known by its
# name, or else it holds yes and no, or signs, and foretells this much of the variance in verdicts.
_VERDICT_NAMES = re.compile("recommend|sentiment|satisf|polarity|rating|score|stars|nps|repl[yi]")
_FLAGS = frozenset(["0", "1", "0.0", "1.0", "-1", "yes", "no", "y", "n", "true", "false"])
_FORETOLD = 0.25
# Exports that follow each other overlap in less than this share of their reviews.
_SIDE_BY_SIDE = 0.6


class Factor(NamedTuple):
    """Something that tells writers apart: their file, language or value in a column.

    It `coexists` if its values run side by side along a timeline, and so are not just its periods.
    """

    name: str
    labels: list[Label]
    of_review: Ints
    coexists: bool = False

    def along(self, reviews: Ints, steps: Ints) -> "Factor":
        """For some reviews at these steps. Most must lie within the span of another value."""
        own, size = self.of_review[reviews], len(self.labels)
        firsts, lasts = np.full(size, steps.max(initial=0)), np.zeros(size, np.int64)
        np.minimum.at(firsts, own, steps)
        np.maximum.at(lasts, own, steps)
        each = np.arange(steps.max(initial=0) + 1)[:, None]
        is_within = (each > firsts) & (each < lasts)
        others = is_within.sum(axis=1)[steps] - is_within[steps, own]
        return self._replace(coexists=bool(np.mean(others > 0) > _SIDE_BY_SIDE))


def factors_of(analysed: Analysed, besides: Sequence[str]) -> list[Factor]:
    """A version is none: a bad one is a cause to be found, and not to be adjusted for."""
    details, languages = details_of(analysed.corpus), analysed.tokens.languages
    columns = {"file": details.files} if details.files is not None else {}
    columns |= {**details.segments, **details.columns}
    skipped = {*besides, *([] if details.version is None else [details.version.name])}
    factors = []
    for name, column in columns.items():
        if name in skipped or is_version(name) or not 1 < len(set(column)) <= _MOST_VALUES:
            continue
        groups = Groups.of_labels([name], [column])
        labels = [label for (label,) in groups.keys]
        if column is details.files:
            # A finding is sent on, and the folders of a path are none of its readers' business.
            labels = [label and PurePath(str(label)).name for label in labels]
        factor = Factor(name, labels, groups.of_review)
        if not _states_the_verdict(analysed, factor):
            factors.append(factor)
    if languages is not None and len(np.unique(languages[analysed.counted])) > 1:
        codes, of_review = np.unique(languages, return_inverse=True)
        factors.append(Factor("language", [NAMES.get(c, c) for c in codes.tolist()], of_review))
    return factors


def _states_the_verdict(analysed: Analysed, factor: Factor) -> bool:
    if _VERDICT_NAMES.search(factor.name.casefold()):
        return True
    labels = [str(label).strip().casefold() for label in factor.labels if label is not None]
    if not all(label in _FLAGS or is_label(label) for label in labels):
        return False
    verdicts = analysed.corpus.overall
    if np.isnan(verdicts).all():
        verdicts = analysed.leanings
    known = analysed.counted & ~np.isnan(verdicts)
    if not known.any():
        return False
    own, verdicts = factor.of_review[known], verdicts[known]
    means = divide(np.bincount(own, verdicts), np.bincount(own), 0)
    return bool(means[own].var() > _FORETOLD * verdicts.var())
