"""What is said of each entity, and of all of them: the counts that a report is drawn from."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, Mask, divide, offsets_of
from fastaspect.analysis.analysed import Analysed, Topic
from fastaspect.analysis.findings.groups import Groups
from fastaspect.analysis.findings.listings import themes_table
from fastaspect.analysis.findings.summary import Tally
from fastaspect.analysis.opinions import COMPLAINT, NO_ASPECT, PRAISE, SENTIMENTS, Opinions
from fastaspect.analysis.quotations import SURE
from fastaspect.analysis.table import behind
from fastaspect.models.base.rater import Totals
from fastaspect.models.base.results import Ratings

# A subject is an entity's number, or this for all reviews. It is the last row of a table.
ALL = -1
SIGNS = {name: sign for sign, name in SENTIMENTS.items()}
# A clause can be about two aspects alike, whose weights then differ by less than this.
_TIED_WEIGHTS = 0.02
# The quality from which a quotation can stand alone on a finding.
_QUOTABLE = 0.45


class Split(NamedTuple):
    """Rows of some table, in order, and the same rows entity by entity."""

    rows: Ints
    by_entity: Ints
    offsets: Ints

    @classmethod
    def of(cls, rows: Ints, entities: Ints, n_entities: int) -> "Split":
        # Small integers sort in linear time.
        order = np.argsort(entities.astype(np.min_scalar_type(n_entities)), kind="stable")
        return cls(rows, rows[order], offsets_of(np.bincount(entities, minlength=n_entities)))

    def part(self, subject: int) -> Ints:
        if subject == ALL:
            return self.rows
        return self.by_entity[self.offsets[subject] : self.offsets[subject + 1]]


@dataclass(frozen=True, eq=False)
class Breakdown:
    """`topics` are the complaints on each aspect, the praise of each, and then the themes.

    `aspects` has each topic's aspect, and `costs` how much lower its reviews rate (NaN with no
    stars). `counts` is (subjects, topics), in reviews; `sure` counts only the clear statements,
    and `quotable` those that are fit to lead with.
    `is_main` marks the opinions whose aspect is the likeliest of their clause.
    """

    analysed: Analysed
    entities: Groups
    ratings: Ratings
    topics: list[Topic]
    aspects: Ints
    costs: Floats
    reviews: Ints
    counts: Ints
    sure: Ints
    quotable: Ints
    opinions: list[Split]
    is_main: Mask

    @classmethod
    def of(cls, analysed: Analysed, entities: Groups) -> "Breakdown":
        model, size, tally = analysed.model, len(entities), Tally.of(analysed, entities)
        names, themes = model.aspects_, themes_table(analysed)

        def topic(name: str, kind: str, sign: int, rows: Ints) -> Topic:
            return Topic(name, kind, sign, rows, analysed.reviews_of(rows))

        def count(reviews: Ints) -> Ints:
            return np.append(np.bincount(entities.of_review[reviews], minlength=size), len(reviews))

        columns = themes.to_dict()
        topics = [
            topic(name, "aspect", sign, analysed.on_aspect(aspect, sign))
            for sign in (COMPLAINT, PRAISE)
            for aspect, name in enumerate(names)
        ] + [
            topic(name, "theme", SIGNS[columns["sentiment"][row]], behind(themes, row))
            for row, name in enumerate(columns["theme"])
        ]
        of_themes = [NO_ASPECT if name is None else names.index(name) for name in columns["aspect"]]
        costs = np.r_[
            tally.regression.costs()[: len(names)],
            np.full(len(names), np.nan),
            columns["stars_lost"] / columns["share"],
        ]
        is_main, is_sure = _is_main(analysed.opinions), analysed.quality >= SURE
        mentions = tally.counts[:, 2]
        totals = Totals([*range(size)], tally.terms, mentions, np.maximum(tally.reviews, 1))
        of_kind = {"aspect": is_sure & is_main, "theme": is_sure}
        clear = [each.opinions[of_kind[each.kind][each.opinions]] for each in topics]
        quotable = (rows[analysed.quality[rows] >= _QUOTABLE] for rows in clear)
        owners = (entities.of_review[analysed.opinions.reviews[each.opinions]] for each in topics)
        return cls(
            analysed,
            entities,
            model._entity_ratings(totals),
            topics,
            np.array([*range(len(names))] * 2 + of_themes, np.int64),
            costs,
            count(np.flatnonzero(analysed.counted)),
            np.column_stack([count(each.reviews) for each in topics]),
            np.column_stack([count(analysed.reviews_of(rows)) for rows in clear]),
            np.column_stack([count(analysed.reviews_of(rows)) for rows in quotable]),
            [Split.of(each.opinions, own, size) for each, own in zip(topics, owners, strict=True)],
            is_main,
        )

    @property
    def n_aspects(self) -> int:
        return len(self.ratings.aspects)

    def shares(self, subject: int) -> Floats:
        return divide(self.counts[subject], self.reviews[subject], 0)

    def stars_lost(self, subject: int) -> Floats:
        return self.shares(subject) * self.costs

    def by_cost(self, subject: int) -> Ints:
        """All topics, the costliest first, and then the largest."""
        lost = np.nan_to_num(self.stars_lost(subject)).round(9)
        return np.asarray(np.lexsort((-self.counts[subject], -lost)))

    def topic_numbers(self) -> dict[tuple[str, str, int], int]:
        """By name, kind and sign, as the tables of findings give them."""
        return {(each.name, each.kind, each.sign): i for i, each in enumerate(self.topics)}

    def entity_numbers(self) -> dict[object, int]:
        return {name: entity for entity, key in enumerate(self.entities.keys) for name in key}


def _is_main(opinions: Opinions) -> Mask:
    """A clause on the legroom also counts, less surely, toward an aspect with the seed "room"."""
    first, weights, is_main = (
        opinions.first,
        opinions.weights,
        np.ones(len(opinions.first), np.bool_),
    )
    # A clause's rows are next to each other, and few clauses have many.
    step, pairs = 1, np.flatnonzero(first[1:] == first[:-1])
    while len(pairs):
        gaps = weights[pairs + step] - weights[pairs]
        is_main[pairs[gaps > _TIED_WEIGHTS]] = is_main[pairs[gaps < -_TIED_WEIGHTS] + step] = False
        step += 1
        pairs = pairs[pairs + step < len(first)]
        pairs = pairs[first[pairs + step] == first[pairs]]
    return is_main
