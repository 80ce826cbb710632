"""What models/base offers to a model of any kind."""

import numpy as np

import fastaspect as fa
from fastaspect.corpus.scale import Scale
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
