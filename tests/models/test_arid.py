import numpy as np
import pytest

import fastaspect as fa
from fastaspect.models.phrase.gibbs.arid import ARID


@pytest.mark.parametrize("sweep", ["serial", "sharded"])
def test_the_planted_rating_of_each_modifier_is_recovered_in_every_aspect(sweep):
    random = np.random.default_rng(0)
    words = ["awful", "poor", "fair", "good", "superb"]
    overall = random.integers(1, 6, 3000)

    def scattered(shape):
        return np.clip(overall[:, None] + random.choice([-1, 0, 0, 1], (3000, shape)), 1, 5)

    phrases = [
        [(head, words[stars - 1]) for head, stars in zip(["room", "staff"] * 2, row, strict=True)]
        for row in scattered(4)
    ]
    ratings = dict(zip(["room", "staff"], scattered(2).T, strict=True))
    corpus = fa.Corpus.from_phrases(phrases, overall, aspect_ratings=ratings)
    model = ARID(sweep=sweep, n_background=0, max_iter=200).fit(corpus)
    for head in "room", "staff":
        recovered = [model.posterior(head, word).rating for word in words]
        np.testing.assert_allclose(recovered, [1, 2, 3, 4, 5], atol=0.3)
