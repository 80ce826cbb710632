import numpy as np

from fastaspect._kernels.text.numbering import number_keys
from fastaspect._kernels.text.terms import find_keys, spell_terms
from fastaspect.text.flat import FLAG_BITS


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
    codes = random.integers(5 << FLAG_BITS, size=12, dtype=np.uint32)
    pairs = random.integers([12, 12, 12, 12, 2], size=(300, 5), dtype=np.int32)
    text = [words[code >> FLAG_BITS] for code in codes]

    def spelled(first, last, negated=0):
        return "not " * negated + (text[first] + " ") * (first != last) + text[last].lower()

    expected = [spelled(*pair[:2]) for pair in pairs.tolist()]
    expected += [spelled(*pair[2:]) for pair in pairs.tolist()]
    keys, numbers = np.empty((2, 300), np.int64), np.empty((2, 300), np.int32)
    find_keys(codes, pairs, keys)
    last_spellings, known = [None] * len(words), {}
    for side in 0, 1:
        spell_terms(keys[side], words, "not ", " ", str.lower, last_spellings, known, numbers[side])
    assert list(known) == list(dict.fromkeys(expected))
    assert numbers.ravel().tolist() == [known[term] for term in expected]
