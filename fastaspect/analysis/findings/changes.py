"""The table of rises and falls in complaints: over time, or from one version to another."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fastaspect._utils.arrays import Ints, Mask
from fastaspect.analysis.analysed import Analysed, Topic
from fastaspect.analysis.findings.change_search import Change, Timeline, find_changes
from fastaspect.analysis.findings.groups import Groups, advice, is_period
from fastaspect.analysis.opinions import COMPLAINT
from fastaspect.analysis.table import Table, objects, with_labels
from fastaspect.corpus.access import details_of, has_entities
from fastaspect.corpus.corpus import Corpus
from fastaspect.corpus.dates import period_starts
from fastaspect.corpus.details import Label
from fastaspect.errors import InputError

# Up to this many entities are also searched one by one, if they have this many reviews.
_FEW_ENTITIES, _FEWEST_REVIEWS = 12, 50
# The parts of the false alarms. Most themes are too rare to show any but a stark change.
_ALARMS = {"aspect": 3, "theme": 1}
_VERSION = re.compile(r"\D{0,12}\d")
_ALL = -1


class NoTimelineError(InputError):
    """There is nothing to look for changes along."""


class _Axis(NamedTuple):
    """What changes are looked for along. A review with no label has the step -1."""

    labels: list[Label]
    of_review: Ints
    ordered: bool


class _Found(NamedTuple):
    topic: Topic
    group: int
    change: Change
    opinions: Ints


def is_version(name: str) -> bool:
    return "version" in name.casefold()


def changes_table(analysed: Analysed, names: list[str]) -> Table:
    corpus = analysed.corpus
    along = _name_of_axis(corpus, names)
    axis, asked = _axis(corpus, along), [name for name in names if name != along]
    entities = Groups.of(corpus, ["entity"] * has_entities(corpus))
    groups = Groups.of(corpus, asked) if asked else entities
    usable = analysed.counted & (axis.of_review >= 0)
    sizes = np.bincount(groups.of_review[usable], minlength=len(groups))
    # Each search has a share of the false alarms. It is one in `parts[group]`.
    parts = {_ALL: 1.0}
    if asked:
        parts = dict.fromkeys(np.flatnonzero(sizes).tolist(), float(np.count_nonzero(sizes)))
    elif (
        len(groups) > 1
        and 0 < len(large := np.flatnonzero(sizes >= _FEWEST_REVIEWS)) <= _FEW_ENTITIES
    ):
        parts = {_ALL: 2.0} | dict.fromkeys(large.tolist(), 2.0 * len(large))
    found: list[_Found] = []
    for group, part in parts.items():
        chosen = usable if group == _ALL else usable & (groups.of_review == group)
        for topic, change, rows in _search(analysed, axis, entities.of_review, chosen, part):
            found.append(_Found(topic, group, change, rows))
    found.sort(key=lambda each: (each.change.p_value, -abs(each.change.contrast.excess)))
    if not asked:
        found = _without_echoes(found)
    return _table(analysed, axis, groups if asked or len(groups) > 1 else None, found)


def _search(
    analysed: Analysed, axis: _Axis, strata: Ints, chosen: Mask, part: float
) -> Iterator[tuple[Topic, Change, Ints]]:
    width = int(strata.max(initial=0)) + 1
    keys, cells, sizes = np.unique(
        axis.of_review[chosen] * width + strata[chosen], return_inverse=True, return_counts=True
    )
    timeline = Timeline(keys // width, keys % width, sizes, axis.ordered)
    cell_of = np.full(len(chosen), len(keys))
    cell_of[chosen] = cells
    topics = [topic for topic in analysed.topics if topic.sign == COMPLAINT]
    kinds = [topic.kind for topic in topics]
    for topic in topics:
        hits = np.bincount(cell_of[topic.reviews], minlength=len(keys) + 1)[:-1]
        share = _ALARMS[topic.kind] / sum(_ALARMS[kind] for kind in set(kinds))
        n_tests = part * kinds.count(topic.kind) / share
        for change in find_changes(timeline, hits, n_tests):
            reviews = analysed.opinions.reviews[topic.opinions]
            steps = axis.of_review[reviews]
            inside = (steps >= change.start) & (steps < change.stop)
            # A fall is shown by what people said before it.
            inside = inside if change.contrast.excess > 0 else steps < change.start
            yield topic, change, topic.opinions[inside & chosen[reviews]]


def _without_echoes(found: list[_Found]) -> list[_Found]:
    """A change in one entity also shows in all reviews, and the reverse. The surer one stays."""
    kept: list[_Found] = []
    for each in found:
        if not any(_echoes(each, other) for other in kept):
            kept.append(each)
    return kept


def _echoes(one: _Found, other: _Found) -> bool:
    a, b = one.change, other.change
    return (
        one.topic is other.topic
        and (one.group == _ALL) != (other.group == _ALL)
        and (a.contrast.excess > 0) == (b.contrast.excess > 0)
        and max(a.start, b.start) < min(a.stop, b.stop)
    )


def _table(analysed: Analysed, axis: _Axis, groups: Groups | None, found: list[_Found]) -> Table:
    changes = [each.change for each in found]
    contrasts = [change.contrast for change in changes]
    columns = {
        "name": objects([each.topic.name for each in found]),
        "kind": objects([each.topic.kind for each in found]),
        "period": objects([axis.labels[change.start] for change in changes]),
        "until": objects([axis.labels[change.stop - 1] for change in changes]),
        "shape": objects(["step" if change.lasting else "spike" for change in changes]),
        "direction": objects(["up" if each.excess > 0 else "down" for each in contrasts]),
        "share": np.array([each.share for each in contrasts], np.float64),
        "usual_share": np.array([each.others_share for each in contrasts], np.float64),
        "reviews": np.array([each.reviews for each in contrasts], np.int64),
        "complaints": np.array([each.hits for each in contrasts], np.int64),
        "p_value": np.array([change.p_value for change in changes], np.float64),
        "quotation": objects(analysed.best_quotations([each.opinions for each in found])),
    }
    labels = {}
    if groups is not None:
        with_all = replace(groups, keys=[*groups.keys, (None,) * len(groups.names)])
        labels = with_all.columns(np.array([each.group for each in found], np.int64))
    return Table(with_labels(labels, columns), lambda row: found[row].opinions)


def _name_of_axis(corpus: Corpus, names: list[str]) -> str | None:
    """A period if one is named, else the last column. None is the dates, day by day."""
    periods = [name for name in names if is_period(corpus, name)]
    if len(periods) > 1:
        raise InputError(f"changes are looked for by one period; got {', '.join(periods)}")
    if named := periods or [name for name in names if name != "entity"]:
        return named[-1]
    if corpus.dates is not None:
        return None
    if versions := list(filter(is_version, details_of(corpus).columns)):
        return versions[0]
    raise NoTimelineError(
        f"changes need dates, or a column such as a version: {advice(corpus, ['entity'])}"
    )


def _axis(corpus: Corpus, name: str | None) -> _Axis:
    if (name is None or is_period(corpus, name)) and corpus.dates is not None:
        starts = period_starts(corpus.dates, name or "day")
        days = np.unique(starts[~np.isnat(starts)])
        steps = np.where(np.isnat(starts), -1, np.searchsorted(days, starts))
        return _Axis(days.astype(str).tolist(), steps, True)
    groups = Groups.of(corpus, [str(name)])
    labels: list[Label] = [label for (label,) in groups.keys if label is not None]
    if ordered := all(_VERSION.match(str(label)) for label in labels):
        labels.sort(key=_version_order)
    place = {label: step for step, label in enumerate(labels)}
    steps = np.array([place.get(label, -1) for (label,) in groups.keys], np.int64)
    return _Axis(labels, steps[groups.of_review], ordered)


def _version_order(label: Label) -> list[str]:
    """2.9 comes before 2.10."""
    return [part.zfill(20) for part in re.split(r"(\d+)", str(label))]
