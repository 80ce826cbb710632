import pickle

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fastaspect.text.word_index import Lines, Numbering, WordIndex
from tests.reference.clause import stem_of

WORDS = st.text("ab\0é我😀\ud800", max_size=4)


@given(st.dictionaries(WORDS, st.integers(0, 2**31 - 1), max_size=80), st.lists(WORDS))
def test_it_finds_what_a_dict_would(numbers, others):
    words = [*others, *numbers, *(word + "b" for word in numbers)]
    found = WordIndex(numbers).find(Lines.of(words))
    assert found.tolist() == [numbers.get(word, 0) for word in words]


@given(st.lists(st.text("sab\0é我", max_size=10), max_size=100), st.integers(1, 9))
def test_it_numbers_and_finds_stems(words, length):
    words += [word + "s" for word in words]
    numbering, stems = Numbering(), [stem_of(word, length) for word in words]
    numbers = numbering.add(Lines.of(words), length).tolist()
    assert numbering.lines().words() == tuple(dict.fromkeys(stems))
    assert numbering.lines().take(np.array(numbers, np.int64) - 1) == stems
    assert numbering.find(Lines.of(words), length).tolist() == numbers


@given(st.lists(st.lists(WORDS, max_size=100), max_size=5))
def test_it_numbers_as_a_dict_would(batches):
    numbering, known = Numbering(), {}
    for words in batches:
        expected = [known.setdefault(word, len(known) + 1) for word in words]
        assert numbering.add(Lines.of(words)).tolist() == expected
    assert numbering.lines().words() == tuple(known)


@given(st.lists(WORDS, min_size=1, unique=True), st.lists(WORDS), st.data())
def test_lines_give_some_words_as_a_list_would(words, wanted, data):
    lines, ids = Lines.of(words), data.draw(st.lists(st.integers(0, len(words) - 1)))
    assert lines.take(np.array(ids, np.int64)) == [words[index] for index in ids]
    assert lines.ids(wanted) == {word: words.index(word) for word in wanted if word in words}


def test_it_can_be_pickled_with_a_model():
    index = pickle.loads(pickle.dumps(WordIndex({"room": 3})))
    assert index.find(Lines.of(["rooms", "room", "roo"])).tolist() == [0, 3, 0]
