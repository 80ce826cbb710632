import numpy as np
import pytest

import fastaspect as fa
from fastaspect.models.phrase.gibbs.arim import ARIM


def reviews_of_small_things(n_reviews):
    """A small room is bad and a small queue is good. Half of the ratings are missing."""
    random = np.random.default_rng(0)
    good = random.random((n_reviews, 2)) < 0.5
    phrases = [
        [("room", "large" if room else "small"), ("queue", "small" if service else "large")]
        for room, service in good
    ]
    shown = np.where(random.random(good.shape) < 0.5, 1 + 4 * good, np.nan)
    ratings = {"room": shown[:, 0], "service": shown[:, 1]}
    return fa.Corpus.from_phrases(phrases, [3] * n_reviews, aspect_ratings=ratings), 1 + 4 * good


@pytest.mark.parametrize("sweep", ["serial", "sharded"])
def test_a_modifier_can_mean_opposite_things_in_two_aspects(sweep):
    corpus, truth = reviews_of_small_things(600)
    model = ARIM({"room": ["room"], "service": ["queue"]}, sweep=sweep).fit(corpus)
    assert (
        model.posterior("room", "small").rating < 2 < 4 < model.posterior("queue", "small").rating
    )
    np.testing.assert_allclose(model.impute(corpus), truth, atol=0.3)


def test_pooling_lends_a_modifier_its_meaning_in_other_aspects():
    phrases = [[("room", "grim"), ("staff", "there")], [("room", "fine"), ("staff", "there")]] * 100
    ratings = {"room": [1, 5] * 100 + [1], "service": [1, 5] * 100 + [5]}
    corpus = fa.Corpus.from_phrases([*phrases, [("staff", "grim")]], aspect_ratings=ratings)
    seeds = {"room": ["room"], "service": ["staff"]}
    alone, pooled = (
        ARIM(seeds, pooling=pooling, n_background=0).fit(corpus).posterior("staff", "grim").rating
        for pooling in (0, 50)
    )
    assert pooled < 2.5 < 3.5 < alone
