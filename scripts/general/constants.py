"""Shows how the general model's few tuned constants do against their neighbours.

    python -m scripts.general.constants

It uses the train files alone, each read by the weights that left its domain out.
"""

import warnings
from functools import cache

import numpy as np

import fastaspect as fa
from bench.common import print_table
from bench.opinions import DOMAINS, general_rater, labelled
from fastaspect._utils.arrays import Floats
from fastaspect.analysis.opinion_scores import measures
from fastaspect.corpus.labels import Labels
from fastaspect.models.general.learning import Priors, learn
from fastaspect.models.general.logits import map_logits
from fastaspect.models.general.reading import Reading, logistic
from fastaspect.text import tokenize
from scripts.general import build

_FOLDS, _LABELS = 4, 100


@cache
def _model(domain: str) -> fa.GeneralRater:
    return general_rater(labelled(domain, "train").seeds, build.without(domain))


def _signs(reading: Reading, n_aspects: int, neutral: float = 0) -> Floats:
    sums, counts = np.zeros((2, len(reading.readable), n_aspects))
    cells, scores = (reading.reviews[reading.clauses], reading.aspects), reading.aspect_scores
    np.add.at(sums, cells, reading.weights * scores * (np.abs(scores) >= neutral))
    np.add.at(counts, cells, 1)
    return np.where(counts > 0, np.sign(sums), np.nan)


def _reading(domain: str, threshold: float) -> Reading:
    state, tokens = _model(domain)._fitted.state, tokenize(labelled(domain, "train").texts, "en")
    parts = map_logits(
        lambda logits: Reading.of(logits, logistic(logits.about) > threshold),
        state.weights,
        state.aspects,
        tokens,
        None,
    )
    return Reading.concat(parts)


def opinion_f1(domain: str, threshold: float) -> float:
    truth = labelled(domain, "train").signs
    return measures(_signs(_reading(domain, threshold), truth.shape[1]), truth)["opinion_f1"]


def three_way_recall(neutral: float) -> float:
    """The mean recall of praise, complaint and no opinion, among the mentions found."""
    found, truth = [], []
    for domain in DOMAINS:
        signs = labelled(domain, "train").signs
        found.append(_signs(_reading(domain, 0.5), signs.shape[1], neutral).ravel())
        truth.append(signs.ravel())
    said, meant = np.concatenate(found), np.concatenate(truth)
    return np.mean([np.mean(said[~np.isnan(said) & (meant == s)] == s) for s in (-1, 0, 1)])


def corrected_f1(domain: str, priors: Priors) -> float:
    """Each quarter of the file is read after corrections to reviews picked from the rest."""
    data, model = labelled(domain, "train"), _model(domain)
    state, found = model._fitted.state, []
    for rows in np.array_split(np.arange(len(data.texts)), _FOLDS):
        rest = data.take(np.delete(np.arange(len(data.texts)), rows).tolist())
        chosen = rest.take(model._most_informative(fa.Corpus.from_texts(rest.texts), _LABELS))
        labels = Labels.of(chosen.opinions, model.aspects_, _LABELS)
        corrections = learn(
            state.weights, state.aspects, tokenize(chosen.texts, "en"), labels,
            max_iter=100, step=float, n_jobs=None, priors=priors,
        )  # fmt: skip
        tokens = tokenize(data.take(rows).texts, "en")
        reading = state._replace(corrections=corrections).read(tokens, None)
        found.append(_signs(reading, len(data.seeds)))
    return measures(np.vstack(found), data.signs)["opinion_f1"]


def main() -> None:
    warnings.simplefilter("ignore", fa.FastaspectWarning)
    rows = [(t, np.mean([opinion_f1(d, t) for d in DOMAINS])) for t in np.arange(0.35, 0.66, 0.05)]
    print_table("MENTION_THRESHOLD", ["Value", "Opinion F1"], rows)
    rows = [(score, three_way_recall(score)) for score in np.arange(0.1, 0.71, 0.1)]
    print_table("NEUTRAL_SCORE", ["Value", "Mean recall"], rows)

    def score(priors: Priors) -> float:
        return np.mean([corrected_f1(domain, priors) for domain in DOMAINS])

    def scaled(name: str, factor: float) -> Priors:
        return Priors()._replace(**{name: factor * np.array(getattr(Priors(), name))})

    changes = [[name, *(score(scaled(name, f)) for f in (2 / 3, 1.5))] for name in Priors._fields]
    title = f"Priors, which give an opinion F1 of {score(Priors()):.3f}"
    print_table(title, ["Field", "At two thirds", "At one and a half"], changes)


if __name__ == "__main__":
    main()
