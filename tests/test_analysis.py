import numpy as np
import pytest

import fastaspect as fa
from fastaspect.analysis import evaluate, mismatches
from tests.support import rebuilt, sample

PRAISE = "Wonderful stay. The room was spotless and the staff were lovely."
COMPLAINT = "Terrible stay. The room was filthy and the staff were rude."


@pytest.fixture(scope="module")
def model():
    return fa.load_pretrained("hotels")


def test_mismatches_are_on_the_corpus_scale_and_the_largest_comes_first(model):
    texts = [PRAISE, PRAISE, "", COMPLAINT, COMPLAINT]
    corpus = fa.Corpus.from_texts(texts, [10, 4, 1, 10, None], scale=(1, 10))
    found = mismatches(model, corpus)
    assert found.reviews.tolist() == [3, 1]
    assert np.sign(found.gap).tolist() == [1, -1]
    np.testing.assert_array_equal(found.gap, found.overall - found.overall_from_text)
    assert mismatches(model, corpus, gap=7).reviews.tolist() == [3]
    assert mismatches(model, corpus[:0]).reviews.tolist() == []


def test_evaluate_sets_the_model_beside_the_baselines(model):
    scores = evaluate(model, sample())
    assert list(scores) == ["model", "overall", "overall-bias", "lookup"]
    assert scores["model"]["rmse"] == -model.score(sample())
    assert list(evaluate(model, sample(), rebuilt(sample(), overall=None))) == ["model", "lookup"]


def test_what_cannot_be_analysed_is_refused(model):
    bare = fa.Corpus.from_texts([PRAISE])
    for function, arguments, message in [
        (mismatches, (model, bare), "no overall ratings"),
        (mismatches, (model, sample(), float("nan")), "gap must be"),
        (mismatches, ("hotels", sample()), "model must be"),
        (evaluate, (model, bare), "to compare with"),
        (evaluate, (model, sample(), bare), "training corpus"),
        (evaluate, (model, [PRAISE]), "expected a Corpus"),
    ]:
        with pytest.raises(fa.InputError, match=message):
            function(*arguments)
