"""The kernels of themes against their twins."""

import numpy as np
import pytest

from fastaspect._kernels.text import theme_terms
from fastaspect._kernels.text.theme_terms import Trait
from fastaspect.analysis.themes.terms import NEGATION, SKIPPED, VERDICT
from fastaspect.text.flat import FLAG_BITS
from tests.reference import theme_terms as reference

SIZE = 10


@pytest.mark.parametrize("seed", range(10))
def test_the_kernels_agree_with_their_twins(seed):
    random = np.random.default_rng(seed)
    of_words = np.array([SKIPPED] * 4 + [NEGATION] * 2 + [*range(VERDICT, SIZE)], np.int32)
    ids = random.integers(len(of_words), size=600)
    first = np.sort(random.integers(len(ids), size=200))
    after = np.minimum(first + random.integers(14, size=len(first)), len(ids))
    pairs = np.unique(random.integers(VERDICT, SIZE, (12, 2)), axis=0)
    phrases = np.c_[pairs, random.integers(VERDICT, SIZE, len(pairs))].astype(np.int32)
    traits = random.choice([0, 1, 1, 5, 5], SIZE).astype(np.uint8) * (np.arange(SIZE) >= VERDICT)
    traits[phrases[:, 0]] |= np.uint8(Trait.OPENS)
    tables = of_words, traits, phrases, random.integers(VERDICT, SIZE, SIZE, np.int32)
    codes = (ids << FLAG_BITS | random.integers(1 << FLAG_BITS, size=len(ids))).astype(np.uint32)
    uses = np.empty((np.sum(after - first) + 1, 4), np.int64)
    uses = uses[: theme_terms.find_uses(codes, first, after, *tables, uses)]
    assert len(uses) > 100
    assert uses.tolist() == reference.find_uses(ids, first, after, *tables)

    is_wanted = random.random(SIZE) < 0.8
    ranks = random.integers(30, size=(SIZE, SIZE)) * (random.random((SIZE, SIZE)) < 0.3)
    ranks = (ranks * np.outer(is_wanted, is_wanted)).astype(np.uint16)
    aspects = [random.integers(-1, 3, size, np.int32) for size in (30, len(first))]
    best = np.zeros(len(first), np.int32)
    places = (np.cumsum(is_wanted) * is_wanted).astype(np.int32)
    wanted = np.pad(ranks[is_wanted][:, is_wanted], (1, 0)).copy("C")
    theme_terms.best_ranks(uses, places, wanted, *aspects, best)
    assert best.tolist() == reference.best_ranks(uses.tolist(), ranks, *aspects)
