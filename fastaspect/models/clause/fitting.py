"""From a corpus to a trained network, with its outputs on reviews that it did not learn from."""

from typing import NamedTuple

import numpy as np

from fastaspect.arrays import Floats, Floats32, Ids, Ints, padded
from fastaspect.metrics import present_mean
from fastaspect.models.clause.descent import T, Lesson, Loss, Student, starting_weights
from fastaspect.models.clause.network import Constants, Network, Outputs, Reader, Weights
from fastaspect.models.clause.seeding import Seeding
from fastaspect.models.clause.spelling import Spelling
from fastaspect.models.clause.vocabulary import choose_vocabulary
from fastaspect.models.training import Training
from fastaspect.threads import Workers

# Up to this many tokens (times registers a row), every review is held out from one of the folds.
_SMALL = 2_000_000
_FEWEST_ENTITIES_TO_HOLD_OUT = 100
_MOST_WEIGHTS = 1 << 24
_FINEST_STEP = 2.0**-9


class Trained(NamedTuple):
    """`outputs` are for the reviews `held_out`. `labels` counts the ratings it learnt from."""

    network: Network
    held_out: Ints
    outputs: Outputs
    labels: Floats


def train(training: Training, groups: Ids | None, max_features: int, n_jobs: int | None) -> Trained:
    tokens = training.corpus._content.tokens(n_jobs)
    n_aspects = training.truth.shape[1]
    width = padded(n_aspects + 1)
    seeding = Seeding.of(training.setting, tokens)
    training.report_seeds(seeding.found, learns_from_labels=True)
    vocabulary, row_counts = choose_vocabulary(
        tokens,
        Spelling.of(training.setting.language),
        (words for words, _ in seeding.runs),
        min(max_features, _MOST_WEIGHTS // (2 * width)),
    )
    reader = Reader.of(tokens, vocabulary, Constants(**T.get("c", {})))
    # Where the overall rating is missing, the mean aspect rating still teaches what is praise.
    overall = np.where(np.isnan(training.overall), present_mean(training.truth.T), training.overall)
    truth = np.column_stack([overall, training.truth]).astype(np.float32)
    loss = Loss(T["dropout"], T["seeded"], T["unseeded"], T["text"], T["overall"])
    lesson = Lesson(training.overall, truth, seeding.mark(tokens.words, reader.words), loss)

    small = len(tokens.codes) * width // 8 <= _SMALL
    folds = _folds(training.truth, groups, small, training.generator())
    start = starting_weights(vocabulary, seeding, n_aspects, training.generator())
    students = [
        Student(reader, lesson, start, row_counts, vocabulary.first_pair, fold, training.generator())
        for fold in folds
    ]
    held_out = np.concatenate([student.held_out for student in students])
    weights, outputs = _descend(training, students, truth[held_out], start, n_jobs)
    labels = np.mean([(~np.isnan(training.truth[studied])).sum(0) for studied, _ in folds], axis=0)
    network = Network.rounded(vocabulary, reader.constants, weights, _FINEST_STEP)
    return Trained(network, held_out, Outputs(*outputs), labels)


def _folds(
    truth: Floats, groups: Ids | None, small: bool, random: np.random.Generator
) -> list[tuple[Ints, Ints]]:
    """(reviews to learn from, reviews to hold out) for each copy of the network."""
    everything = np.arange(len(truth), dtype=np.int64)
    if groups is not None and groups.max() >= _FEWEST_ENTITIES_TO_HOLD_OUT:
        # Whole entities are held out, so that the errors are those on an unseen one.
        order = np.argsort(random.permutation(groups.max() + 1)[groups], kind="stable")
    else:
        order = random.permutation(everything)
    if len(truth) < 2 * T["folds"]:
        return [(everything, everything[:0])]
    labelled = ~np.isnan(truth[order]).all(axis=1)
    kinds = order[labelled], order[~labelled]
    if small:
        shares = zip(*(np.array_split(kind, T["folds"]) for kind in kinds), strict=True)
        parts = [np.concatenate(share) for share in shares]
    else:
        # A few labels do more for the calibration than for the network.
        n_labelled = min(200 + len(kinds[0]) // 14, 20_000, len(truth) // 4)
        parts = [np.concatenate([kinds[0][:n_labelled], kinds[1][: min(len(kinds[1]) // 14, 5000)]])]
    return [(np.delete(everything, part), np.sort(part)) for part in parts]


def _descend(
    training: Training, students: list[Student], truth: Floats32, best: Weights, n_jobs: int | None
) -> tuple[Weights, Floats32]:
    """Run epochs while the held-out error falls, and leave the mean of the best copies in `best`."""
    least = np.inf
    with Workers(n_jobs) as workers:
        for epoch in range(training.max_iter):
            workers.map(Student.study, students)
            outputs = np.concatenate(workers.map(Student.sit_exam, students), axis=1)
            error = _held_out_error(Outputs(*outputs), truth)
            training.step(-error)
            settled = error > least * (1 - T["tol"])
            if error <= least:
                least, best_outputs = error, outputs
                for part, *copies in zip(best, *(s.average for s in students), strict=True):
                    part[...] = copies[0]
                    for copy in copies[1:]:
                        part += copy
                    part /= len(copies)
            if settled:
                break
    return best, best_outputs


def _held_out_error(outputs: Outputs, truth: Floats32) -> float:
    """The mean over reviews of the squared errors that training lowers."""
    given = np.nansum((outputs.stars - truth)[:, 1:] ** 2, dtype=np.float64)
    from_text = np.nansum((outputs.stars_from_text - truth) ** 2, axis=0, dtype=np.float64)
    return float(given + 0.3 * from_text.sum()) / max(len(truth), 1)
