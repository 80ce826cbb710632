"""Praise and complaints for each group and aspect."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, divide, sum_by_group
from fastaspect.analysis.analysed import Analysed
from fastaspect.analysis.direction import Agreement
from fastaspect.analysis.findings.groups import (
    Groups,
    Key,
    are_periods,
    label_columns,
    listing_order,
)
from fastaspect.analysis.findings.remarks import on_reading, on_remainder
from fastaspect.analysis.findings.shares import interval
from fastaspect.analysis.findings.stars_lost import Regression, Stars, room_sums, stars_lost
from fastaspect.analysis.plots import Plot
from fastaspect.analysis.repeats.outline import entity_hashes
from fastaspect.analysis.table import Columns, Table, objects, with_labels
from fastaspect.models.base.opinions import COMPLAINT, NEUTRAL, NO_ASPECT, PRAISE
from fastaspect.models.base.rater import Rater

# Reviews times aspects, whose entity terms exist at one time.
_BLOCK_CELLS = 1 << 16


class Tally(NamedTuple):
    """Sums over each group's counted reviews. They add up across machines.

    `counts` is (groups, 3, aspects): the reviews that complain, that praise, and that mention.
    `remainder` is (groups, 3): the reviews with a complaint on no aspect, those complaints, and
    all complaints. `rooms` are those of `room_sums`.
    """

    keys: list[Key]
    reviews: Floats
    counts: Floats
    terms: Floats
    remainder: Floats
    rooms: Floats
    regression: Regression
    agreement: Agreement

    @classmethod
    def of(cls, analysed: Analysed, groups: Groups, stars: Stars) -> "Tally":
        aspects, size = range(len(analysed.model.aspects_)), len(groups)
        complaints, praise, neutral = (
            [analysed.reviews_of(analysed.on_aspect(a, sign)) for a in (*aspects, NO_ASPECT)]
            for sign in (COMPLAINT, PRAISE, NEUTRAL)
        )
        counts = np.zeros((size, 3, len(aspects)))
        for aspect in aspects:
            mentions = np.zeros(len(analysed.counted), np.bool_)
            mentions[np.r_[complaints[aspect], praise[aspect], neutral[aspect]]] = True
            said = complaints[aspect], praise[aspect], np.flatnonzero(mentions)
            for place, reviews in enumerate(said):
                counts[:, place, aspect] = np.bincount(groups.of_review[reviews], minlength=size)
        counted, opinions = groups.of_review[analysed.counted], analysed.opinions
        # A clause has a row for each of its aspects, and is one complaint.
        rows = analysed.complaints.opinions
        clauses = rows[np.diff(opinions.first[rows], prepend=-1) > 0]
        others = opinions.reviews[analysed.on_aspect(NO_ASPECT, COMPLAINT)]
        remainder = [
            np.bincount(groups.of_review[reviews], minlength=size)
            for reviews in (complaints[-1], others, opinions.reviews[clauses])
        ]
        return cls(
            groups.keys,
            np.bincount(counted, minlength=size).astype(np.float64),
            counts,
            _summed_terms(analysed, groups),
            np.column_stack(remainder).astype(np.float64),
            room_sums(complaints[:-1], stars, analysed.counted, groups.of_review, size),
            Regression.of(complaints + praise, stars, analysed.counted),
            analysed.agreement,
        )

    @staticmethod
    def merged(parts: list["Tally"]) -> "Tally":
        index: dict[Key, int] = {}
        keys = (key for part in parts for key in part.keys)
        groups = np.array([index.setdefault(key, len(index)) for key in keys], np.int64)
        _, *columns, regressions, agreements = zip(*parts, strict=True)
        reviews, counts, terms, remainder, rooms = (
            sum_by_group(np.concatenate(column), groups, len(index)) for column in columns
        )
        regression = Regression(*(np.sum(sums, axis=0) for sums in zip(*regressions, strict=True)))
        agreement = Agreement(np.sum([each.products for each in agreements], axis=0))
        return Tally(list(index), reviews, counts, terms, remainder, rooms, regression, agreement)

    def table(
        self,
        model: Rater[Any],
        names: list[str],
        periods: list[bool],
        remarks: list[str],
        behind: Callable[[int, int], Ints] | None = None,
    ) -> Table:
        """`periods` marks the names of periods. `behind` gives a group's opinions on an aspect."""
        fitted, n_aspects = model._fitted, len(model.aspects_)
        complaints, praise, mentions = self.counts.astype(np.int64).transpose(1, 0, 2)
        reviews = np.broadcast_to(self.reviews[:, None], complaints.shape).astype(np.int64)
        share, (lower, upper) = divide(complaints, reviews, np.nan), interval(complaints, reviews)
        lost = stars_lost(self.regression, self.rooms)
        stars = model._entity_stars(fitted.state, self.terms, np.maximum(self.reviews, 1)).stars
        order = listing_order(self.keys, periods)
        ranked = np.lexsort((-mentions, -complaints, -np.nan_to_num(lost.stars).round(9)))
        groups, aspects = np.repeat(order, n_aspects), ranked[order].ravel()
        cells = {
            "reviews": reviews,
            "mentions": mentions,
            "praise": praise,
            "complaints": complaints,
            "complaint_share": share,
            "complaint_lower": lower,
            "complaint_upper": upper,
            "rating": np.where(mentions, fitted.setting.aspect_scale.from_stars(stars), np.nan),
            "stars_lost": lost.stars,
            "stars_lost_lower": lost.lower,
            "stars_lost_upper": lost.upper,
        }
        columns: Columns = {"aspect": objects(model.aspects_)[aspects]}
        columns |= {name: table[groups, aspects] for name, table in cells.items()}
        with_others, others, total = self.remainder.T
        columns["other_complaints"] = with_others.astype(np.int64)[groups]
        columns["no_aspect_share"] = divide(others, total, np.nan)[groups]
        return Table(
            with_labels(label_columns(names, self.keys, groups), columns),
            behind and (lambda row: behind(int(groups[row]), int(aspects[row]))),
            remarks + on_remainder(*self.remainder.sum(axis=0).astype(int).tolist()),
            Plot("aspect", ("complaint_share", "complaint_lower", "complaint_upper"), periods),
        )


def _summed_terms(analysed: Analysed, groups: Groups) -> Floats:
    """Each group's entity terms, over its counted reviews."""
    sums = np.zeros((len(groups), *analysed.entity_terms[:0].shape[1:]))
    step = _BLOCK_CELLS // len(analysed.model.aspects_)
    for start in range(0, len(analysed.counted), step):
        rows = slice(start, start + step)
        counted = analysed.counted[rows]
        own, places = np.unique(groups.of_review[rows][counted], return_inverse=True)
        sums[own] += sum_by_group(analysed.entity_terms[rows][counted], places, len(own))
    return sums


def summary_table(analysed: Analysed, names: list[str]) -> Table:
    groups = Groups.of(analysed.corpus, names)

    def behind(group: int, aspect: int) -> Ints:
        rows = np.concatenate([analysed.on_aspect(aspect, sign) for sign in (COMPLAINT, PRAISE)])
        return np.sort(rows[groups.of_review[analysed.opinions.reviews[rows]] == group])

    periods = are_periods(analysed.corpus, names)
    tally = Tally.of(analysed, groups, stars_of(analysed))
    return tally.table(analysed.model, names, periods, on_reading(analysed), behind)


def stars_of(analysed: Analysed) -> Stars:
    return Stars.of(analysed.corpus.overall, entity_hashes(analysed.corpus), analysed.repeated)
