import numpy as np

from fastaspect._kernels.numbering import number_keys


def test_keys_are_numbered_as_a_dict_would():
    keys = np.random.default_rng(0).integers(300, size=1000) << 29
    slots, known = np.full(1024, -1, np.int32), np.empty(1000, np.int64)
    numbers, expected = np.empty(1000, np.int32), {}
    n_known = number_keys(keys[:400], slots, known, 0, numbers[:400])
    n_known = number_keys(keys[400:], slots, known, n_known, numbers[400:])
    assert numbers.tolist() == [expected.setdefault(key, len(expected)) for key in keys.tolist()]
    assert known[:n_known].tolist() == list(expected)
