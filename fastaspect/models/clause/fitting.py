"""From a corpus to a trained network, with its outputs on reviews that it did not learn from."""

from typing import NamedTuple

import numpy as np

from fastaspect._kernels.layout import padded
from fastaspect._utils.arrays import Floats, Floats32, Ids, Ints, present_mean
from fastaspect._utils.threads import Workers
from fastaspect.corpus.access import content_of
from fastaspect.corpus.repeats import fingerprints, first_copies
from fastaspect.models.base.training import Training
from fastaspect.models.clause.folds import make_folds
from fastaspect.models.clause.lexicon import english_lexicon, related_words, starting_topics
from fastaspect.models.clause.network import (
    Constants,
    Inputs,
    Network,
    Outputs,
    Weights,
    run_in_steps,
)
from fastaspect.models.clause.seeding import Seeding
from fastaspect.models.clause.spelling import Spelling
from fastaspect.models.clause.trainer import RowSchedule, Targets, Trainer, starting_weights
from fastaspect.models.clause.vocabulary import choose_vocabulary
from fastaspect.models.general.teaching import general_stars

# Up to this many tokens, a corpus gains from the lexicon and can afford several folds.
_SMALL = 2_000_000
# From this many, two replicas learn as well as one network: see scripts/replica_constants.py.
_LARGE = 16_000_000
# Fewer ratings of an aspect would only add noise to the network; the calibration still uses them.
_FEWEST_LABELS = 150
_CENTRED_ON = 5000
_MOST_WEIGHTS = 1 << 24
_TEXT_ONLY_SHARE = 0.3
_MOST_TRAINING_TOKENS, _FEWEST_EPOCHS = 300_000_000, 3


class Stopping(NamedTuple):
    """Stop after `patience` epochs in a row that gain less than this share of the error."""

    gain: float
    patience: int
    most_epochs: int

    @classmethod
    def of(cls, n_tokens: int, max_iter: int, *, small: bool) -> "Stopping":
        if small:
            return cls(0.001, 2, max_iter)
        # On a large corpus each epoch gains about a quarter of what the one before did. Where
        # reviews nearly repeat, held-out ones seem to gain for ever, as their likes are memorised.
        most_epochs = min(max_iter, max(_MOST_TRAINING_TOKENS // n_tokens, _FEWEST_EPOCHS))
        return cls(0.01 if n_tokens >= _LARGE else 0.006, 1, most_epochs)


class Trained(NamedTuple):
    """`outputs` are for the reviews `held_out`, whose aspect ratings the network has not seen.

    `labels` counts the ratings that it learnt from.
    """

    network: Network
    held_out: Ints
    outputs: Outputs
    labels: Floats


def train(
    training: Training, groups: Ids | None, max_features: int, use_lexicon: bool, n_jobs: int | None
) -> Trained:
    tokens, language = content_of(training.corpus).tokens(n_jobs), training.setting.language
    n_aspects = training.truth.shape[1]
    width = padded(n_aspects + 1)
    # Where the overall rating is missing, the mean aspect rating stands in for it.
    overall = np.where(np.isnan(training.overall), present_mean(training.truth.T), training.overall)
    use_lexicon &= language == "en"
    little_rated = np.diff(tokens.offsets)[~np.isnan(overall)].sum() <= _SMALL
    if use_lexicon and np.isnan(overall).all():
        overall = general_stars(tokens, n_jobs)
    enough = np.sum(~np.isnan(training.truth), axis=0) >= min(_FEWEST_LABELS, len(overall) / 4)
    used = np.where(enough | np.isnan(training.overall).all(), training.truth, np.nan)
    truth = np.column_stack([overall, used]).astype(np.float32, order="C")
    lexicon = english_lexicon() if use_lexicon and little_rated else None

    seeding = Seeding.of(training.setting, tokens)
    training.report_seeds(seeding.found, learns_from_labels=True)
    max_features = min(max_features, _MOST_WEIGHTS // (2 * width))
    required = [words for words, _ in seeding.runs]
    required += lexicon.strongest(min(max_features // 30, 3000)) if lexicon else []
    required += related_words(training.setting.seeds, max_features // 100) if lexicon else []
    spelling = Spelling.of(language)
    vocabulary, counts = choose_vocabulary(tokens, spelling, required, max_features, n_jobs)
    start = starting_weights(vocabulary, seeding, n_aspects, training.generator())
    if lexicon:
        start.rows[:, width] = lexicon.weights_for(vocabulary)
        topics = start.rows[1 : 1 + len(vocabulary.words), 1 : 1 + n_aspects]
        np.maximum(topics, starting_topics(training.setting.seeds, vocabulary.words), out=topics)

    inputs = Inputs.of(tokens, vocabulary, Constants(), n_jobs)
    targets = Targets(training.overall, truth, seeding.mark(tokens.lines, inputs.words))
    small = len(tokens.codes) * width // 8 <= _SMALL
    originals = first_copies(fingerprints(tokens, n_jobs))
    folds = make_folds(training.truth, groups, originals, training.generator(), several=small)
    schedule, large = RowSchedule.of(vocabulary, counts), len(tokens.codes) >= _LARGE
    trainers = [
        Trainer(inputs, targets, start, schedule, fold, training.generator(), replicated=large)
        for fold in folds
    ]
    held_out = np.concatenate([fold.held_out for fold in folds])
    stopping = Stopping.of(len(tokens.codes), training.max_iter, small=small)
    weights, outputs = _run_epochs(training, trainers, truth[held_out], stopping, n_jobs)
    labels = np.mean([(~np.isnan(used))[fold.train].sum(0) for fold in folds], axis=0)
    network = Network.rounded(vocabulary, inputs.constants, weights)

    def rate(reviews: Ints) -> Floats32:
        lanes = truth.shape[1]
        return run_in_steps(inputs, network.summed, reviews, training.overall, lanes, n_jobs)

    if len(folds) > 1:
        # The mean of the copies rates a little higher or lower than they do. The calibration,
        # which sees only their outputs, must see that too.
        outputs = Outputs(*(outputs + (rate(held_out) - outputs).mean(axis=1, keepdims=True)))
    elif not labels.any():
        # The calibration centres on these reviews. A few held-out entities would shift all ratings.
        unrated = np.asarray(np.isnan(training.truth).all(axis=1))
        drawn = training.generator().permutation(np.flatnonzero(unrated))[:_CENTRED_ON]
        held_out = np.union1d(held_out[~unrated[held_out]], drawn)
        outputs = Outputs(*rate(held_out))
    return Trained(network, held_out, outputs, labels)


def _run_epochs(
    training: Training,
    trainers: list[Trainer],
    truth: Floats32,
    stopping: Stopping,
    n_jobs: int | None,
) -> tuple[Weights, Outputs]:
    """Run epochs while the held-out error falls. Return the best epoch's mean of the copies."""
    least, idle = np.inf, 0
    # Several copies take a thread each, and a single one takes them all.
    own_jobs = n_jobs if len(trainers) == 1 else None

    def run_epoch(trainer: Trainer) -> Floats32:
        trainer.run_epoch(own_jobs)
        return trainer.validate(own_jobs)

    with Workers(n_jobs) as workers:
        for _ in range(stopping.most_epochs):
            outputs = Outputs(*np.concatenate(workers.map(run_epoch, trainers), axis=1))
            error = _validation_error(outputs, truth)
            training.step(-error)
            idle = 0 if error < least * (1 - stopping.gain) else idle + 1
            if error <= least:
                least = error
                best = Weights.mean([trainer.average for trainer in trainers]), outputs
            if idle == stopping.patience:
                break
    return best


def _validation_error(outputs: Outputs, truth: Floats32) -> float:
    """A review's summed squared errors, with its overall rating and from its text alone."""
    given = np.nansum((outputs.stars - truth)[:, 1:] ** 2, dtype=np.float64)
    from_text = np.nansum((outputs.stars_from_text - truth) ** 2, dtype=np.float64)
    return float(given + _TEXT_ONLY_SHARE * from_text) / max(len(truth), 1)
