"""The groups of a corpus's reviews: by entity, by period, by a column, or by several."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from fastaspect._utils.arrays import Ints, offsets_of
from fastaspect.analysis.table import Columns, objects
from fastaspect.corpus.access import details_of, has_entities
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.dates import PERIODS, period_labels
from fastaspect.corpus.details import Label
from fastaspect.errors import InputError

By: TypeAlias = str | Sequence[str] | None
Key: TypeAlias = tuple[Label, ...]
# The number that stands for all groups together. It is also the last row of a table of them.
ALL = -1


@dataclass(frozen=True, eq=False)
class Groups:
    """`keys` has each group's label under each of the `names`."""

    names: list[str]
    keys: list[Key]
    of_review: Ints

    @classmethod
    def of(cls, corpus: Corpus, names: list[str]) -> "Groups":
        """The groups in order of appearance."""
        if not names:
            return cls([], [()], np.zeros(len(corpus), np.int64))
        return cls.of_labels(names, [_labels(corpus, name) for name in names])

    @classmethod
    def of_labels(cls, names: list[str], columns: Sequence[Sequence[Label]]) -> "Groups":
        keys = list(zip(*columns, strict=True))
        numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
        of_review = np.fromiter(map(numbers.__getitem__, keys), np.int64, len(keys))
        return cls(names, list(numbers), of_review)

    @classmethod
    def of_entities(cls, corpus: Corpus) -> "Groups":
        """A corpus without entities is one group."""
        return cls.of(corpus, ["entity"] * has_entities(corpus))

    def __len__(self) -> int:
        return len(self.keys)

    def columns(self, groups: Ints) -> Columns:
        return label_columns(self.names, self.keys, groups)


class Split(NamedTuple):
    """Rows of some table, in order, and the same rows group by group."""

    rows: Ints
    by_group: Ints
    offsets: Ints

    @classmethod
    def of(cls, rows: Ints, groups: Ints, n_groups: int) -> "Split":
        # Small integers sort in linear time.
        order = np.argsort(groups.astype(np.min_scalar_type(n_groups)), kind="stable")
        return cls(rows, rows[order], offsets_of(np.bincount(groups, minlength=n_groups)))

    def part(self, group: int) -> Ints:
        if group == ALL:
            return self.rows
        return self.by_group[self.offsets[group] : self.offsets[group + 1]]


def label_columns(names: list[str], keys: list[Key], groups: Ints) -> Columns:
    return {name: objects([key[i] for key in keys])[groups] for i, name in enumerate(names)}


def listing_order(keys: list[Key], is_period: Sequence[bool]) -> Ints:
    """Periods run by time, and other labels in order of appearance. No label comes last."""
    ranks = [np.zeros(len(keys), np.int64)]
    for place, by_time in enumerate(is_period):
        labels = [label for label in dict.fromkeys(key[place] for key in keys) if label is not None]
        rank = {
            x: i for i, x in enumerate([*(sorted(labels, key=str) if by_time else labels), None])
        }
        ranks.append(np.array([rank[key[place]] for key in keys], np.int64))
    return np.asarray(np.lexsort(ranks[::-1]))


def names_of(by: By) -> list[str]:
    names = [] if by is None else list(by) if isinstance(by, list | tuple) else [by]
    if not all(isinstance(name, str) for name in names):
        raise InputError(f"by must be a name or a list of names; got {by!r:.60}")
    return list(dict.fromkeys(map(str, names)))


def is_version(name: str) -> bool:
    """Whether "version" starts a word of the name, as in appVersion but not in conversion."""
    return bool(re.search(r"(?<![a-zA-Z])(?i:(app)?version)|(?<=[a-z])Version", name))


def version_column(corpus: Corpus) -> str | None:
    details = details_of(corpus)
    if details.version is not None:
        return details.version.name
    return next(filter(is_version, details.columns), None)


def is_period(corpus: Corpus, name: str) -> bool:
    """A column of the same name wins over a period."""
    return name in PERIODS and name not in details_of(corpus).columns


def are_periods(corpus: Corpus, names: Sequence[str]) -> list[bool]:
    return [is_period(corpus, name) for name in names]


def choices(corpus: Corpus) -> list[str]:
    """All that `by` can be for this corpus."""
    periods = PERIODS if corpus.dates is not None else ()
    names = [*["entity"] * has_entities(corpus), *details_of(corpus).columns, *periods]
    return list(dict.fromkeys(names))


def advice(corpus: Corpus, besides: Sequence[str] = ()) -> str:
    names = [repr(name) for name in choices(corpus) if name not in besides]
    listed = f"by can be {', '.join(names)}; for more, " if names else ""
    return f"{listed}build the corpus with entities=, dates= or columns=, or read it with keep="


def _labels(corpus: Corpus, name: str) -> Sequence[Label]:
    details = details_of(corpus)
    if name in details.columns:
        return details.columns[name]
    if name == "entity" and (entities := corpus.entities) is not None:
        return entities
    if name in PERIODS and details.dates is not None:
        return period_labels(details.dates, name)
    if details.version is not None and name == details.version.name:
        return details.version.labels
    if name in details.segments:
        return details.segments[name]
    lacking = "entities" if name == "entity" else "dates" if name in PERIODS else f"column {name!r}"
    raise InputError(f"this corpus has no {lacking}: {advice(corpus)}")
