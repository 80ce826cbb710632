"""Prepares a corpus for a report: its times, and no more entities than a page can list."""

import numpy as np

from fastaspect._utils.columns import Column
from fastaspect.analysis.findings.trend import Times
from fastaspect.analysis.table import objects
from fastaspect.corpus.access import (
    content_of,
    entity_groups,
    has_entities,
    with_entities,
)
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.repeats import text_hashes


def times_of(corpus: Corpus, periods: Column | None) -> Times | None:
    """Periods that are given stand in for the dates."""
    if periods is None:
        times = None if corpus.dates is None else Times.of_dates(corpus.dates)
    else:
        times = Times.of_periods(periods, len(corpus))
    return times if times and times.known.any() else None


def with_few_entities(corpus: Corpus, most: int) -> Corpus:
    """Past `most` entities, those with the fewest reviews become one."""
    if not has_entities(corpus):
        return corpus
    entities, groups = entity_groups(corpus)
    if len(entities) <= most:
        return corpus
    # Entities of one size are ranked by their texts, and so neither by name nor by place.
    ties = np.zeros(len(entities), np.uint64)
    np.add.at(ties, groups, text_hashes(content_of(corpus).tokens()))
    names, smallest = objects(entities), np.lexsort((ties, -np.bincount(groups)))[most - 1 :]
    names[smallest] = f"({len(smallest):,} others together)"
    return with_entities(corpus, names[groups].tolist())
