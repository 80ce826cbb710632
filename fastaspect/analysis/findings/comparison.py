"""Where a group of reviews differs from the others."""

import numpy as np

from fastaspect._utils.arrays import Ints
from fastaspect.analysis.analysed import Analysed
from fastaspect.analysis.findings.groups import Groups, advice, choices, is_period, listing_order
from fastaspect.analysis.findings.shares import FALSE_ALARMS, Contrast, holm, interval
from fastaspect.analysis.opinions import SENTIMENTS
from fastaspect.analysis.table import Table, objects, with_labels
from fastaspect.corpus.dates import Dates
from fastaspect.errors import InputError, warn

# Dates are cut into at most this many spells, each of at least about this many reviews.
_MOST_SPELLS, _REVIEWS_A_SPELL = 12, 300
# With up to this many groups, a spell also ends where a group's dates start or end.
_FEW_GROUPS = 20


class OneGroupError(InputError):
    """There is nothing to compare."""


def comparison_table(analysed: Analysed, names: list[str]) -> Table:
    corpus, counted, topics = analysed.corpus, analysed.counted, analysed.topics
    is_one = names == ["entity"] and "entity" not in choices(corpus)
    groups = Groups.of(corpus, [] if is_one else names)
    if len(np.unique(groups.of_review[counted])) < 2:
        raise OneGroupError(
            f"a comparison needs two groups, and by={', '.join(map(repr, names)) or None} gives "
            f"fewer: {advice(corpus, names)}"
        )
    periods = [is_period(corpus, name) for name in names]
    spells = np.zeros(len(corpus), np.int64)
    if corpus.dates is not None and not any(periods):
        spells[counted] = _spells(corpus.dates[counted], groups.of_review[counted])
    shape = len(groups), int(spells.max()) + 1
    cells = groups.of_review * shape[1] + spells

    def count(reviews: Ints) -> Ints:
        return np.bincount(cells[reviews], minlength=shape[0] * shape[1]).reshape(shape)

    sizes = count(np.flatnonzero(counted))
    is_shared = (sizes > 0) & (sizes < sizes.sum(axis=0))
    if apart := np.sum(sizes.any(axis=1) & ~is_shared.any(axis=1)):
        warn(f"groups that share no dates with another are not compared: there are {apart:,}")
    contrasts = [
        Contrast.of(hits, sizes, hits.sum(axis=0), sizes.sum(axis=0))
        for hits in (count(topic.reviews) for topic in topics)
    ]
    found = Contrast._make(np.stack(part, axis=1) for part in zip(*contrasts, strict=True))
    p_values = holm(found.p_value.ravel()).reshape(found.p_value.shape)
    # Within each spell the difference may run the other way than it does over all of them.
    agrees = np.sign(found.share - found.others_share) == np.sign(found.excess)
    differs = (p_values < FALSE_ALARMS) & agrees
    order = listing_order(groups.keys, periods)
    group = np.repeat(order, len(topics))
    topic = np.lexsort((found.p_value, ~differs))[order].ravel()
    lower, upper = interval(found.hits, found.reviews)
    columns = {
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
        "p_value": p_values,
        "differs": differs,
    }
    columns |= {name: table[group, topic] for name, table in figures.items()}

    def behind(row: int) -> Ints:
        rows = topics[topic[row]].opinions
        own = cells[analysed.opinions.reviews[rows]]
        return np.asarray(rows[(own // shape[1] == group[row]) & is_shared.ravel()[own]])

    return Table(with_labels(groups.columns(group), columns), behind)


def _spells(dates: Dates, groups: Ints) -> Ints:
    """Each review's spell of time. Those with no date are in spell 0."""
    dated = ~np.isnat(dates)
    if not dated.any():
        return np.zeros(len(dates), np.int64)
    days, groups = dates[dated].astype(np.int64), groups[dated]
    count = min(len(days) // _REVIEWS_A_SPELL + 1, _MOST_SPELLS)
    starts = np.sort(days)[np.arange(count) * len(days) // count].tolist()
    if len(present := np.unique(groups)) <= _FEW_GROUPS:
        for group in present.tolist():
            starts += [days[groups == group].min(), days[groups == group].max() + 1]
    return np.searchsorted(np.unique(starts), dates.astype(np.int64), "right") * dated
