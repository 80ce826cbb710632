import numpy as np

from fastaspect.text.seed_terms import terms_of
from fastaspect.text.word_table import english_table, unit

SEEDS = ["", "customer service", "of the", "qqzx", "ease of use", "room", "", "front desk staff"]


def test_a_seed_is_the_same_term_among_others_as_alone():
    table = english_table()
    for term in terms_of(table, SEEDS, "en"):
        np.testing.assert_equal(tuple(term), tuple(terms_of(table, [term.seed], "en")[0]))
        np.testing.assert_allclose(term.vector, unit(term.weights @ table.vectors(term.rows)))


def test_a_listed_pair_has_a_row_of_its_own():
    table = english_table()
    (term,) = terms_of(table, ["customer service"], "en")
    assert term.words == ["customer", "service"]
    assert list(map(table.vocabulary.spelling, term.rows[:, 0])) == ["customer service"]
