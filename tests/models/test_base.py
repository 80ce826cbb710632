"""What models/base offers to a model of any kind."""

import numpy as np

import fastaspect as fa
from fastaspect.corpus.scale import Scale
from fastaspect.models.base.calibration import Signals
from fastaspect.models.base.calibrator import Calibrator
from fastaspect.models.base.rater import Fitted, Rater
from fastaspect.models.base.setting import Setting


class Constant(Rater):
    _fitted = Fitted(Setting({"room": []}, "en", Scale(1, 5), Scale(1, 5)), [], 4.0)

    def _rate(self, state, corpus, overall):
        return np.full((len(corpus), 1), state), np.zeros((len(corpus), 1), np.int64)

    def _check_parameters(self):
        pass

    _find_evidence = _top_phrases = _top_words = _pack = _unpack = None


def test_a_model_can_rate_without_being_fitted():
    model, corpus = Constant(), fa.Corpus.from_texts(["a", "b"], entities=["Inn", "Inn"])
    assert not hasattr(model, "fit")
    assert model.__sklearn_is_fitted__()
    assert model.rate_entities(corpus).ratings.tolist() == [[4.0]]


def test_the_calibrator_needs_only_signals_and_no_aspect_ratings():
    overall, contrast = np.full(2, 3.0), np.array([[0.2], [-0.2]])
    stars = np.full((2, 1), 3.0)
    signals = Signals(overall, stars, stars, contrast, np.full((2, 1), 0.5))
    truth, none = np.full((2, 1), np.nan), np.zeros(1)
    calibrator = Calibrator.fit(signals, np.arange(2), overall, truth, None, bias=none, labels=none)
    reviews = calibrator.review_stars(signals, overall)
    np.testing.assert_allclose(reviews, 3 + 2.3 * contrast)
    # Eight reviews that agree move an entity further than one review is moved.
    sums = 8 * calibrator.entity_terms(signals, overall)
    entities = calibrator.entity_stars(sums, np.full(2, 8.0))
    assert entities.stars[1] < reviews[1] < reviews[0] < entities.stars[0]
