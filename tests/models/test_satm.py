from functools import cache

import numpy as np
import pytest

import fastaspect as fa
from fastaspect.models.phrase.gibbs.satm import SATM
from tests.support import SEEDS, read_hotels, rebuilt, sample


@cache
def planted():
    return fa.sample_corpus(5000, n_entities=40)


@pytest.mark.parametrize("sweep", ["serial", "sharded"])
def test_planted_aspects_and_strengths_are_recovered(sweep):
    corpus = planted().corpus
    model = SATM(planted().seeds, sweep=sweep).fit(rebuilt(corpus, aspect_ratings=None))
    for aspect, heads in planted().heads.items():
        assert len(set(model.top_words(aspect, 10)) & set(heads)) >= 9
    predicted = model.rate_entities(corpus).ratings
    truth = fa.metrics.entity_means(corpus, model.aspects_)
    assert fa.metrics.rho_entity(predicted, truth) > 0.85
    assert fa.metrics.contrast(predicted, truth, corpus) > 0.8


def test_unseen_entities_and_corpora_without_entities_are_rated():
    corpus = planted().corpus
    strangers = rebuilt(corpus, entities=[f"new {entity}" for entity in corpus.entities])
    truth = fa.metrics.entity_means(corpus, list(planted().seeds))
    for training in corpus, rebuilt(corpus, entities=None):
        predicted = SATM(planted().seeds, max_iter=40).fit(training).rate_entities(strangers)
        assert fa.metrics.rho_entity(predicted.ratings, truth) > 0.85


def test_the_lexicon_aligns_what_the_overall_ratings_cannot(tmp_path):
    phrases = [[("room", word)] for word in ("cosy", "damp", "not cosy")] * 200
    corpus = fa.Corpus.from_phrases(phrases, np.repeat([1, 2, 4, 5], 150), [1] * 600)
    for sign in 1, -1:
        SATM({"room": ["room"]}, lexicon={"Cosy": sign, "damp": -sign}).fit(corpus).save(
            tmp_path / "model"
        )
        model = fa.load(tmp_path / "model")
        cosy, *others = (model.posterior(*review[0]).rating for review in phrases[:3])
        assert all(sign * (cosy - other) > 1 for other in others)


@pytest.mark.parametrize(
    "lexicon", [["clean"], {"clean": "good"}, {"clean": float("nan")}], ids=str
)
def test_a_bad_lexicon_is_refused(lexicon):
    with pytest.raises(fa.InputError, match="lexicon must map"):
        SATM(SEEDS, lexicon=lexicon).fit(sample())


def test_a_lexicon_that_matches_nothing_warns():
    with pytest.warns(fa.FastaspectWarning, match="no word of the lexicon"):
        SATM(planted().seeds, lexicon={"zzyzx": 1}, max_iter=2).fit(planted().corpus)


def test_overall_ratings_are_required():
    with pytest.raises(fa.InputError, match="overall ratings"):
        SATM(SEEDS).fit(rebuilt(sample(), overall=None))


@pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")
def test_real_hotels(data_dir):
    corpus = read_hotels(data_dir, "test")
    model = SATM("rabi-hotels").fit(rebuilt(corpus, aspect_ratings=None))
    predicted = model.rate_entities(corpus).ratings
    truth = fa.metrics.entity_means(corpus, model.aspects_)
    assert fa.metrics.rmse(predicted, truth) < 0.405
    assert fa.metrics.contrast(predicted, truth, corpus) > 0.418
