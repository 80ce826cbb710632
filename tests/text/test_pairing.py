import numpy as np

from fastaspect._kernels.numbering import number_keys
from fastaspect._kernels.terms import spell_terms


def test_keys_are_numbered_as_a_dict_would():
    keys = np.random.default_rng(0).integers(300, size=1000) << 29
    slots, known = np.full(1024, -1, np.int32), np.empty(1000, np.int64)
    numbers, expected = np.empty(1000, np.int32), {}
    n_known = number_keys(keys[:400], slots, known, 0, numbers[:400])
    n_known = number_keys(keys[400:], slots, known, n_known, numbers[400:])
    assert numbers.tolist() == [expected.setdefault(key, len(expected)) for key in keys.tolist()]
    assert known[:n_known].tolist() == list(expected)


def test_terms_that_are_spelled_alike_share_a_number():
    words, random = ("not", "a", "A", "b", "ab"), np.random.default_rng(0)
    negated = random.integers(2, size=300, dtype=np.uint8)
    firsts, lasts = (random.integers(low, 5, size=300, dtype=np.int32) for low in (-1, 0))
    expected = [
        "not " * no + (words[first] + " ") * (first >= 0) + words[last].lower()
        for no, first, last in zip(negated.tolist(), firsts.tolist(), lasts.tolist(), strict=True)
    ]
    numbers = np.empty(300, np.int32)
    terms = spell_terms(negated, firsts, lasts, words, "not ", " ", str.lower, numbers)
    assert terms == tuple(dict.fromkeys(expected))
    assert [terms[number] for number in numbers] == expected
