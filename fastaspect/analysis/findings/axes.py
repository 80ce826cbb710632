"""What changes are looked for along: dates, versions, or the values of another column."""

import re
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Ints
from fastaspect.analysis.findings.groups import Groups, advice, is_period, version_column
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.dates import period_starts
from fastaspect.corpus.details import Label
from fastaspect.errors import InputError

_VERSION = re.compile(r"\D{0,12}\d")


class NoTimelineError(InputError):
    """There is nothing to look for changes along."""


class Axis(NamedTuple):
    """A review with no label has the step -1. The labels of dates are in ISO's form."""

    name: str
    labels: list[Label]
    of_review: Ints
    ordered: bool
    is_time: bool

    @classmethod
    def named(cls, corpus: Corpus, names: list[str]) -> "Axis":
        """A period if one is named, else the last column, else the days, else the versions."""
        periods = [name for name in names if is_period(corpus, name)]
        if len(periods) > 1:
            raise InputError(f"changes are looked for by one period; got {', '.join(periods)}")
        columns = [name for name in names if name != "entity"]
        if corpus.dates is not None and (periods or not columns):
            return cls.of_dates(corpus, periods[0] if periods else "day")
        name = (periods or columns)[-1] if columns else version_column(corpus)
        if name is not None:
            return cls.of_column(corpus, name)
        raise NoTimelineError(
            f"changes need dates, or a column such as a version: {advice(corpus, ['entity'])}"
        )

    @classmethod
    def of_dates(cls, corpus: Corpus, period: str) -> "Axis":
        assert corpus.dates is not None
        starts = period_starts(corpus.dates, period)
        days = np.unique(starts[~np.isnat(starts)])
        steps = np.where(np.isnat(starts), -1, np.searchsorted(days, starts))
        return cls(period, days.astype(str).tolist(), steps, True, True)

    @classmethod
    def of_column(cls, corpus: Corpus, name: str) -> "Axis":
        groups = Groups.of(corpus, [name])
        labels: list[Label] = [label for (label,) in groups.keys if label is not None]
        labels.sort(key=_version_order)
        place = {label: step for step, label in enumerate(labels)}
        steps = np.array([place.get(label, -1) for (label,) in groups.keys], np.int64)
        ordered = all(_VERSION.match(str(label)) for label in labels)
        return cls(name, labels, steps[groups.of_review], ordered, False)


def _version_order(label: Label) -> list[str]:
    """2.9 comes before 2.10."""
    return [part.zfill(20) for part in re.split(r"(\d+)", str(label))]
