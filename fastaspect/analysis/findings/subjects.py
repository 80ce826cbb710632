"""Prepares a corpus for a report: its times, and no more entities than a page can list."""

from dataclasses import replace

import numpy as np

from fastaspect._utils.columns import Column
from fastaspect.analysis.findings.events import PERIOD_COLUMN
from fastaspect.analysis.findings.trend import Times
from fastaspect.analysis.table import objects
from fastaspect.corpus.access import (
    assemble,
    content_of,
    details_of,
    entity_groups,
    has_entities,
    with_entities,
)
from fastaspect.corpus.corpus import Corpus


def with_times(corpus: Corpus, periods: Column | None) -> tuple[Corpus, Times | None]:
    """Periods that are given stand in for the dates, and become a column to find changes along."""
    if periods is None:
        times = None if corpus.dates is None else Times.of_dates(corpus.dates)
    else:
        times, details = Times.of_periods(periods, len(corpus)), details_of(corpus)
        places = [None if place < 0 else place for place in times.of_review.tolist()]
        details = replace(details, columns={**details.columns, PERIOD_COLUMN: places})
        parts = content_of(corpus), corpus.overall, corpus.entities, corpus.aspect_ratings
        corpus = assemble(*parts, corpus.scale, corpus.aspect_scale, details)
    return corpus, times if times and times.known.any() else None


def with_few_entities(corpus: Corpus, most: int) -> Corpus:
    """Past `most` entities, those with the fewest reviews become one."""
    if not has_entities(corpus):
        return corpus
    entities, groups = entity_groups(corpus)
    if len(entities) <= most:
        return corpus
    names, smallest = objects(entities), np.argsort(-np.bincount(groups), kind="stable")[most - 1 :]
    names[smallest] = f"({len(smallest):,} others together)"
    return with_entities(corpus, names[groups].tolist())
