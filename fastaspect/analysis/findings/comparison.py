"""Where a group of reviews differs from the others."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Floats, Ints, Mask
from fastaspect.analysis.analysed import Analysed
from fastaspect.analysis.findings.factors import Factor, factors_of
from fastaspect.analysis.findings.groups import Groups, advice, are_periods, choices, listing_order
from fastaspect.analysis.findings.mix import LENGTH, Shift, Sides
from fastaspect.analysis.findings.phrasing import counted
from fastaspect.analysis.findings.remarks import on_reading, shift_name
from fastaspect.analysis.findings.shares import FALSE_ALARMS, Cells, Contrast, Marks, holm, interval
from fastaspect.analysis.plots import Plot
from fastaspect.analysis.table import Columns, Table, objects, with_labels
from fastaspect.corpus.dates import Dates
from fastaspect.errors import InputError, warn
from fastaspect.models.base.opinions import SENTIMENTS

# Dates are cut into at most this many spells, each of at least about this many reviews.
_MOST_SPELLS, _REVIEWS_A_SPELL = 12, 300
# With up to this many groups, a spell also ends where a group's dates start or end.
_FEW_GROUPS = 20
_MOST_REMARKS = 5


class OneGroupError(InputError):
    """There is nothing to compare."""


class Explanation(NamedTuple):
    """How a group's mix differs from the others', and how many differences that explains."""

    group: int
    shift: Shift
    explained: int


@dataclass(frozen=True, eq=False)
class Comparison:
    """The arrays are (groups, `Analysed.topics`). `p_values` allow for the whole table.

    `explained_by` names the mix that a gap beyond chance lies in, and then it does not `differ`.
    """

    analysed: Analysed
    groups: Groups
    cells: Cells
    found: Contrast
    p_values: Floats
    differs: Mask
    explained_by: NDArray[np.object_]
    explanations: list[Explanation]

    @classmethod
    def by(cls, analysed: Analysed, names: list[str]) -> "Comparison":
        corpus, is_counted = analysed.corpus, analysed.counted
        is_one = names == ["entity"] and "entity" not in choices(corpus)
        groups = Groups.of(corpus, [] if is_one else names)
        sizes = np.bincount(groups.of_review[is_counted], minlength=len(groups))
        if np.count_nonzero(sizes) < 2:
            raise OneGroupError(
                f"a comparison needs two groups, and by={', '.join(map(repr, names)) or None} "
                f"gives fewer: {advice(corpus, names)}"
            )
        spells = np.zeros(len(corpus), np.int64)
        if corpus.dates is not None and not any(are_periods(corpus, names)):
            spells = _spells(corpus.dates, groups.of_review, is_counted)
        cells = Cells(np.where(is_counted, groups.of_review, -1), spells, sizes > 0)
        contrasts = [cells.contrast(Marks(topic.reviews)) for topic in analysed.topics]
        found = Contrast._make(np.stack(part, axis=1) for part in zip(*contrasts, strict=True))
        if apart := np.sum((sizes > 0) & (found.reviews[:, 0] == 0)):
            warn(f"groups that share no dates with another are not compared: there are {apart:,}")
        p_values = holm(found.p_value.ravel()).reshape(found.p_value.shape)
        # Within each spell the difference may run the other way than it does over all of them.
        agrees = np.sign(found.share - found.others_share) == np.sign(found.excess)
        differs = (p_values < FALSE_ALARMS) & agrees
        reviews = np.flatnonzero(~analysed.repeated)
        sides = Sides(analysed, reviews, groups.of_review[reviews], spells[reviews], differs.any(1))
        explained_by, explanations = _explained(sides, names, differs)
        differs &= np.equal(explained_by, np.array(None))
        return cls(analysed, groups, cells, found, p_values, differs, explained_by, explanations)

    def table(self) -> Table:
        analysed, found, topics = self.analysed, self.found, self.analysed.topics
        periods = are_periods(analysed.corpus, self.groups.names)
        order = listing_order(self.groups.keys, periods)
        group = np.repeat(order, len(topics))
        topic = np.lexsort((np.log(found.p_value + 1e-300).round(6), ~self.differs))[order].ravel()
        lower, upper = interval(found.hits, found.reviews)
        columns: Columns = {
            "name": objects([each.name for each in topics])[topic],
            "kind": objects([each.kind for each in topics])[topic],
            "sentiment": objects([SENTIMENTS[each.sign] for each in topics])[topic],
        }
        figures = {
            "reviews": found.reviews.astype(np.int64),
            "share": found.share,
            "others_share": found.others_share,
            "lower": lower,
            "upper": upper,
            "p_value": self.p_values,
            "differs": self.differs,
            "explained_by": self.explained_by,
        }
        columns |= {name: table[group, topic] for name, table in figures.items()}

        def behind(row: int) -> Ints:
            rows = topics[topic[row]].opinions
            own = analysed.opinions.reviews[rows]
            is_shown = (self.groups.of_review[own] == group[row]) & self.cells.is_compared(own)
            return np.asarray(rows[is_shown])

        remarks = on_reading(analysed) + self._on_mixes()
        plot = Plot("name", ("share", "lower", "upper"), [False] * len(periods))
        return Table(with_labels(self.groups.columns(group), columns), behind, remarks, plot)

    def _on_mixes(self) -> list[str]:
        """One for each thing that explains differences, with the group where it explains most."""
        remarks = []
        for name in list(dict.fromkeys(e.shift.name for e in self.explanations))[:_MOST_REMARKS]:
            own = [each for each in self.explanations if each.shift.name == name]
            group, shift, _ = max(own, key=lambda e: (e.explained, -e.shift.own))
            count = counted(sum(each.explained for each in own), "apparent difference")
            whose = ", ".join(map(str, self.groups.keys[group]))
            remarks.append(f"Who writes explains {count}. For {whose}, {shift_name(shift)}.")
        return remarks


def _explained(
    sides: Sides, names: list[str], differs: Mask
) -> tuple[NDArray[np.object_], list[Explanation]]:
    analysed, causes = sides.analysed, np.full(differs.shape, None, object)
    if not differs.any():
        return causes, []
    factors, level = factors_of(analysed, names), FALSE_ALARMS / differs.size
    if "entity" not in names and len(entities := Groups.of_entities(analysed.corpus)) > 1:
        factors.insert(0, Factor("entity", [name for (name,) in entities.keys], entities.of_review))
    is_open, topics = differs.copy(), np.flatnonzero(differs.any(axis=0)).tolist()

    def settle(topic: int, name: str, explains: Mask) -> None:
        causes[explains & is_open[:, topic], topic] = name
        is_open[:, topic] &= ~explains

    for topic in topics:
        for name, explains in sides.explanations(
            analysed.topics[topic], factors, level, is_open[:, topic]
        ):
            settle(topic, name, explains)
    # Once something is known to mislead for a group, its other gaps must clearly outlast it.
    for factor in factors:
        misleads = (causes == factor.name).any(axis=1)
        for topic in topics * bool(misleads.any()):
            within = sides.within(factor, sides.marks(analysed.topics[topic].reviews))
            settle(topic, factor.name, misleads & (within.p_value >= level))
    misleads = (causes == LENGTH).any(axis=1)
    for topic in topics * bool(misleads.any()):
        wanted = misleads & is_open[:, topic]
        explains = sides.explained_by_length(analysed.topics[topic], level, wanted, misleads=True)
        settle(topic, LENGTH, explains)
    counts = Counter(
        (group, causes[group, topic]) for group, topic in np.argwhere(differs & ~is_open).tolist()
    )
    return causes, [
        Explanation(group, sides.shift(name, factors, group), count)
        for (group, name), count in counts.items()
    ]


def _spells(dates: Dates, groups: Ints, is_counted: Mask) -> Ints:
    """Each review's spell of time. Those with no date are in spell 0."""
    dated = ~np.isnat(dates) & is_counted
    if not dated.any():
        return np.zeros(len(dates), np.int64)
    days, groups = dates[dated].astype(np.int64), groups[dated]
    count = min(len(days) // _REVIEWS_A_SPELL + 1, _MOST_SPELLS)
    starts = np.sort(days)[np.arange(count) * len(days) // count].tolist()
    if len(present := np.unique(groups)) <= _FEW_GROUPS:
        for group in present.tolist():
            starts += [days[groups == group].min(), days[groups == group].max() + 1]
    return np.searchsorted(np.unique(starts), dates.astype(np.int64), "right") * ~np.isnat(dates)
