"""Rows that an export holds more than once: by their ids, their files, or in blocks.

Two people can write "Good app" on one day, so a row is a copy only where many rows repeat together.
Each function takes the `rows` that are still kept, and returns those that stay.
"""

import numpy as np

from fastaspect._utils.arrays import Ints, Mask, offsets_of
from fastaspect.analysis.repeats.outline import Outline
from fastaspect.corpus.repeats import Hashes, combined, copy_numbers

# If more of the ids than this share have several texts, they are row numbers that start again.
_MOST_EDITED = 0.2
# Rows repeat together if they have this many texts, and this share of them come as many times.
_FEWEST_TEXTS, _MOST_ROWS = 10, 0.9
# A block is found by a run of this many rows, at least half of them different.
_RUN = 10
# A run of texts that comes more often than this is a pattern, as of a form's few answers in turn.
_MOST_RUNS = 4
# The chance that any run comes twice by accident.
_ACCIDENT = 1e-3


def without_copied_rows(outline: Outline) -> Ints:
    columns = outline.texts, outline.star_bits, outline.days, outline.entities, outline.ids
    contents = combined(*columns, outline.segments)
    rows = np.arange(len(contents))
    if len(np.unique(contents)) < len(contents):
        rows = _without_copied_files(outline, contents)
        rows = _without_copied_whole(contents, _in_order_of_files(outline, rows))
        for groups in np.zeros_like(contents), combined(outline.entities, outline.segments):
            rows = _without_multiples(outline, contents, groups, rows)
        rows = _without_copied_runs(contents, outline.texts, rows)
    return _without_copied_ids(outline, rows)


def _without_copied_ids(outline: Outline, rows: Ints) -> Ints:
    """A review that was edited counts in its latest form."""
    named = rows[outline.ids[rows] != 0]
    keys = combined(outline.ids[named], outline.entities[named])
    with_texts = combined(keys, outline.texts[named])
    if len(np.unique(with_texts)) > (1 + _MOST_EDITED) * len(np.unique(keys)):
        keys = with_texts
    ties = ~outline.days[named], combined(with_texts, outline.star_bits[named])
    return np.setdiff1d(rows, named[copy_numbers(keys, *ties) > 0], assume_unique=True)


def _without_copied_files(outline: Outline, contents: Hashes) -> Ints:
    """A file that has the same rows as another, or is given again under its own name."""
    _, files = np.unique(outline.files, return_inverse=True)
    lines = combined(outline.files, outline.rows, contents)
    _, which, counts = np.unique(lines, return_inverse=True, return_counts=True)
    # A file was given again if each of its rows comes more than once under the same row number.
    is_again = np.bincount(files, (counts[which] == 1) | (outline.rows == 0)) == 0
    rows = np.flatnonzero(~is_again[files] | (copy_numbers(lines) == 0))
    # Files with the same rows, in any order, have the same sum of hashes. The first one stays.
    sums = np.zeros(len(is_again), np.uint64)
    np.add.at(sums, files[rows], contents[rows])
    _, starts = np.unique(files, return_index=True)
    return np.asarray(rows[copy_numbers(sums, starts)[files[rows]] == 0])


def _without_multiples(outline: Outline, contents: Hashes, groups: Hashes, rows: Ints) -> Ints:
    """Where nearly every row of a group comes twice, in any order, half of them are copies."""
    _, firsts, which, counts = np.unique(
        contents[rows], return_index=True, return_inverse=True, return_counts=True
    )
    _, group_of = np.unique(groups[rows[firsts]], return_inverse=True)
    sizes, order = np.bincount(group_of), np.argsort(group_of, kind="stable")
    offsets, is_doubled = offsets_of(sizes), np.bincount(group_of, counts > 1) >= _MOST_ROWS * sizes
    times = np.ones(len(counts), np.int64)
    for group in np.flatnonzero(is_doubled & (sizes >= _FEWEST_TEXTS)).tolist():
        own = order[offsets[group] : offsets[group + 1]]
        examples = rows[firsts[own]]
        times[own] = _times_given(counts[own], outline.texts[examples], outline.is_long[examples])
    kept = -(-counts // times)
    return rows[copy_numbers(contents[rows], outline.flags[rows]) < kept[which]]


def _times_given(counts: Ints, texts: Hashes, is_long: Mask) -> int:
    """How often a group's rows were given: a number that divides nearly all their `counts`."""
    n_texts, candidates = len(np.unique(texts)), [int(np.bincount(counts).argmax())]
    # Where the counts vary, it is no accident that all are even.
    candidates += [2] * (2 * len(np.unique(counts)) >= _FEWEST_TEXTS)
    for times in candidates:
        # A few short answers that each come very often are those of a form.
        is_form = times > n_texts / 2 and is_long.mean() < 0.5
        if n_texts >= _FEWEST_TEXTS and not is_form and np.mean(counts % times == 0) >= _MOST_ROWS:
            return times
    return 1


def _in_order_of_files(outline: Outline, rows: Ints) -> Ints:
    """As they stood in their files, if that is known, however the corpus was sorted since."""
    files, lines = outline.files[rows], outline.rows[rows]
    is_known = len(np.unique(combined(files, lines))) == len(rows)
    return rows[np.lexsort((lines, files))] if is_known else rows


def _without_copied_whole(contents: Hashes, rows: Ints) -> Ints:
    """All rows again in the same order, unless they come still more often, as in a pattern."""
    own, half = contents[rows], len(rows) // 2

    def comes(times: int) -> bool:
        period = len(own) // times
        return len(own) % times == 0 and np.array_equal(own[period:], own[:-period])

    if len(np.unique(own)) < _FEWEST_TEXTS or not comes(2) or any(map(comes, range(4, 21, 2))):
        return rows
    return rows[:half]


def _without_copied_runs(contents: Hashes, texts: Hashes, rows: Ints) -> Ints:
    """Rows that stand in the same order as earlier ones, as where two exports overlap."""
    own, size = contents[rows], len(rows) - _RUN + 1
    is_copy = np.zeros(len(rows), np.bool_)
    _, which, counts = np.unique(own, return_inverse=True, return_counts=True)
    # Only a run whose rows all recur can be a copy.
    recurring = offsets_of(counts[which] > 1)
    starts = np.flatnonzero(recurring[_RUN:] - recurring[: max(size, 0)] == _RUN)
    windows = which[starts[:, None] + np.arange(_RUN)]
    _, firsts, same = np.unique(combined(*windows.T), return_index=True, return_inverse=True)
    wordings = combined(*texts[rows][starts + np.arange(_RUN)[:, None]])
    _, alike, times = np.unique(wordings, return_inverse=True, return_counts=True)
    # A run's chance is the product of the frequencies of its distinct rows.
    windows.sort(axis=1)
    is_new = np.diff(windows, axis=1, prepend=-1) > 0
    log_chances = np.sum(np.log(counts / len(rows))[windows] * is_new, axis=1)
    is_plain = log_chances < np.log(_ACCIDENT / max(size, 1) ** 2)
    is_plain &= (2 * is_new.sum(axis=1) >= _RUN) & (times[alike] <= _MOST_RUNS)
    # Each copied run lies so many rows after its original, and is extended while they agree.
    shifts = (starts - starts[firsts[same]]) * is_plain
    for start, shift in zip(starts[shifts > 0].tolist(), shifts[shifts > 0].tolist(), strict=True):
        if not is_copy[start : start + _RUN].all():
            first, stop = start, start + _RUN
            while first > shift and own[first - 1] == own[first - 1 - shift]:
                first -= 1
            while stop < len(own) and own[stop] == own[stop - shift]:
                stop += 1
            is_copy[first:stop] = True
    return np.sort(rows[~is_copy])
