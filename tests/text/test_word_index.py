import pickle

from hypothesis import given
from hypothesis import strategies as st

from fastaspect.text.word_index import Lines, WordIndex

WORDS = st.text("ab\0é我😀\ud800", max_size=4)


@given(
    st.dictionaries(WORDS, st.integers(0, 2**31 - 1), max_size=80),
    st.lists(WORDS, max_size=150),
    st.none() | st.integers(1, 4),
)
def test_it_finds_what_a_dict_would(numbers, others, n_characters):
    words = [*others, *numbers, *(word + "b" for word in numbers)]
    found = WordIndex(numbers).find(Lines.of(words), n_characters)
    assert found.tolist() == [numbers.get(word[:n_characters], 0) for word in words]


def test_it_can_be_pickled_with_a_model():
    index = pickle.loads(pickle.dumps(WordIndex({"room": 3})))
    assert index.find(Lines.of(["rooms", "room", "roo"])).tolist() == [0, 3, 0]
