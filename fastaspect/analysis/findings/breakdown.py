"""What is said of each entity, and of all of them: the counts that a report is drawn from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fastaspect._utils.arrays import Floats, Ints, Mask, divide
from fastaspect.analysis.analysed import Analysed, Topic
from fastaspect.analysis.findings.groups import Groups, Split
from fastaspect.analysis.findings.listings import lost_to_themes
from fastaspect.analysis.findings.stars_lost import Lost, stars_lost
from fastaspect.analysis.findings.summary import Tally, stars_of
from fastaspect.models.base.opinions import COMPLAINT, PRAISE, Opinions
from fastaspect.models.base.rater import Totals
from fastaspect.models.base.results import Ratings

# A clause can be about two aspects alike, whose weights then differ by less than this.
_TIED_WEIGHTS = 0.02
# An opinion is clear if its score times its weight for its aspect is at least this.
_CLEAR = 0.5


@dataclass(frozen=True, eq=False)
class Breakdown:
    """`topics` are the complaints on each aspect, the praise of each, and then the themes.

    A subject is an entity's number, or ALL. `aspects` has each topic's aspect. `counts` is
    (subjects, topics), in reviews, and `sure` counts only the clear statements. `lost` has the
    stars lost in the same shape, and is NaN for praise or with no stars.
    `is_main` marks the opinions whose aspect is the likeliest of their clause.
    `remainder` is that of `Tally`, for each subject.
    """

    analysed: Analysed
    entities: Groups
    ratings: Ratings
    topics: list[Topic]
    aspects: Ints
    lost: Lost
    reviews: Ints
    counts: Ints
    sure: Ints
    opinions: list[Split]
    is_main: Mask
    remainder: Ints

    @classmethod
    def of(cls, analysed: Analysed, entities: Groups) -> "Breakdown":
        model, size = analysed.model, len(entities)
        tally = Tally.of(analysed, entities, stars_of(analysed))
        names, opinions = model.aspects_, analysed.opinions
        sizes = np.array([len(each.reviews) for each in analysed.theme_topics], np.int64)
        themes = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]

        def count(reviews: Ints) -> Ints:
            return np.append(np.bincount(entities.of_review[reviews], minlength=size), len(reviews))

        topics = [
            analysed.topic(name, "aspect", sign, analysed.on_aspect(aspect, sign))
            for sign in (COMPLAINT, PRAISE)
            for aspect, name in enumerate(names)
        ] + [analysed.theme_topics[theme] for theme in themes]
        of_themes = [analysed.theme_aspects[theme] for theme in themes]
        rooms = np.concatenate([tally.rooms, tally.rooms.sum(axis=0, keepdims=True)])
        to_aspects = stars_lost(tally.regression, rooms)
        to_themes = lost_to_themes(analysed, entities.of_review, size)
        lost = Lost._make(
            np.hstack([own, np.full_like(own, np.nan), others[:, themes]])
            for own, others in zip(to_aspects, to_themes, strict=True)
        )
        is_main = _is_main(opinions)
        is_sure = np.abs(opinions.scores) * opinions.weights >= _CLEAR
        # A request or a question has no strength to go by.
        is_sure_of_theme = is_sure | analysed.themed.requests | (opinions.signs == 0)
        mentions = tally.counts[:, 2]
        totals = Totals([*range(size)], tally.terms, mentions, np.maximum(tally.reviews, 1))
        of_kind = {"aspect": is_sure & is_main, "theme": is_sure_of_theme}
        clear = [each.opinions[of_kind[each.kind][each.opinions]] for each in topics]
        owners = (entities.of_review[analysed.opinions.reviews[each.opinions]] for each in topics)
        return cls(
            analysed,
            entities,
            model._entity_ratings(totals),
            topics,
            np.array([*range(len(names))] * 2 + of_themes, np.int64),
            lost,
            count(np.flatnonzero(analysed.counted)),
            np.column_stack([count(each.reviews) for each in topics]),
            np.column_stack([count(analysed.reviews_of(rows)) for rows in clear]),
            [Split.of(each.opinions, own, size) for each, own in zip(topics, owners, strict=True)],
            is_main,
            np.vstack([tally.remainder, tally.remainder.sum(axis=0)]).astype(np.int64),
        )

    @property
    def n_aspects(self) -> int:
        return len(self.ratings.aspects)

    def shares(self, subject: int) -> Floats:
        return divide(self.counts[subject], self.reviews[subject], 0)

    def stars_lost(self, subject: int) -> Floats:
        return np.asarray(self.lost.stars[subject])

    def reviews_of(self, subject: int) -> Ints:
        """All but the repeats, read or not."""
        return self._reviews.part(subject)

    @cached_property
    def _reviews(self) -> Split:
        rows = np.flatnonzero(~self.analysed.repeated)
        return Split.of(rows, self.entities.of_review[rows], len(self.entities))

    def by_cost(self, subject: int) -> Ints:
        """All topics, the costliest first, and then the largest."""
        lost = np.nan_to_num(self.stars_lost(subject)).round(9)
        return np.asarray(np.lexsort((-self.counts[subject], -lost)))

    def topic_numbers(self) -> dict[tuple[str, str, int], int]:
        """By name, kind and sign, as the tables of findings give them."""
        return {(each.name, each.kind, each.sign): i for i, each in enumerate(self.topics)}


def _is_main(opinions: Opinions) -> Mask:
    """A clause on the legroom also counts, less surely, toward an aspect with the seed "room"."""
    first, weights = opinions.first, opinions.weights
    is_main = np.ones(len(first), np.bool_)
    # A clause's rows are next to each other, and few clauses have many. So each row is set
    # against the one that is `step` further on, for as long as that is of the same clause.
    step, pairs = 1, np.flatnonzero(first[1:] == first[:-1])
    while len(pairs):
        gaps = weights[pairs + step] - weights[pairs]
        is_main[pairs[gaps > _TIED_WEIGHTS]] = is_main[pairs[gaps < -_TIED_WEIGHTS] + step] = False
        step += 1
        pairs = pairs[pairs + step < len(first)]
        pairs = pairs[first[pairs + step] == first[pairs]]
    return is_main
