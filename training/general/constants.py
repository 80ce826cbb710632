"""Shows how the general model's tuned constants do against their neighbours.

    python -m training.general.constants

It uses the public train files, read by a network that learnt from none of them, and the trades that
are left out of the labels.
"""

import warnings
from functools import cache

import numpy as np

import fastaspect as fa
from fastaspect.analysis.opinion_scores import measures
from fastaspect.corpus.labels import Labels
from fastaspect.models.general.encoder import Encoder
from fastaspect.models.general.learning import Priors, learn
from fastaspect.models.general.reading import Reading
from fastaspect.models.general.weights import Weights, bundled_weights
from fastaspect.text import tokenize
from training.general import curve
from training.general.calibration import logits_of, text_signs
from training.labelled import DOMAINS
from training.scoring import Labelled, general_rater, labelled, left_out

_FOLDS, _LABELS, _TEXTS = 3, 100, 1200


def three_way_recalls(weights: Weights, scores: np.ndarray) -> list[float]:
    """The mean recall of praise, complaint and no opinion among the mentions found, for each
    score that might part an opinion from none."""
    trades = [Labelled.of(trade) for trade in left_out()]
    readings = [Reading.concat(list(map(Reading.of, logits_of(weights, own)))) for own in trades]
    meant, recalls = np.concatenate([own.signs.ravel() for own in trades]), []
    for score in scores:
        pairs = zip(readings, trades, strict=True)
        said = np.concatenate([text_signs(r, len(own.seeds), score).ravel() for r, own in pairs])
        recalls.append(
            np.mean([np.mean(said[~np.isnan(said) & (meant == s)] == s) for s in (-1, 0, 1)])
        )
    return recalls


@cache
def _folds(
    domain: str,
) -> tuple[Labelled, fa.GeneralRater, Encoder, list[tuple[Labelled, Labelled]]]:
    """Each third of the file, with the reviews that would be picked for labelling from the rest."""
    whole, (_, weights) = labelled(domain, "train"), curve.point()
    data, folds = whole.take(range(min(len(whole.texts), _TEXTS))), []
    model = general_rater(data.seeds, weights)
    for rows in np.array_split(np.arange(len(data.texts)), _FOLDS):
        rest = data.take(np.delete(np.arange(len(data.texts)), rows).tolist())
        folds.append((rest.take(model._most_informative(rest.corpus, _LABELS)), data.take(rows)))
    return data, model, Encoder(weights, remember=True), folds


def corrected_f1(priors: Priors | None) -> float:
    scores = []
    for data, model, encoder, folds in map(_folds, DOMAINS):
        state, found = model._fitted.state, []
        for chosen, scored in folds:
            labels = Labels.of(chosen.opinions, model.aspects_, _LABELS)
            corrections = priors and learn(
                encoder, state.aspects, tokenize(chosen.texts, "en"), labels,
                max_iter=100, step=float, priors=priors,
            )  # fmt: skip
            corrected = state._replace(corrections=corrections)
            reading = corrected.read(tokenize(scored.texts, "en"), encoder)
            found.append(text_signs(reading, len(data.seeds)))
        scores.append(measures(np.vstack(found), data.signs)["opinion_f1"])
    return float(np.mean(scores))


def main() -> None:
    warnings.simplefilter("ignore", fa.FastaspectWarning)
    scores = np.arange(0.2, 0.81, 0.1)
    for network in "fast", "accurate":
        recalls = three_way_recalls(bundled_weights(network), scores)
        print(f"NEUTRAL_SCORE, {network}:", *map("{:.1f}: {:.3f};".format, scores, recalls))
    print(f"Opinion F1 {corrected_f1(None):.3f}, and {corrected_f1(Priors()):.3f} with corrections")
    print("With each of the priors at two thirds, and at one and a half:")
    for name, value in Priors()._asdict().items():
        tried = (Priors()._replace(**{name: factor * np.array(value)}) for factor in (2 / 3, 1.5))
        print(f"  {name:16}", *(f"{corrected_f1(priors):.3f}" for priors in tried), flush=True)


if __name__ == "__main__":
    main()
