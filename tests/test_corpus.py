import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastaspect as fa
from fastaspect.corpus.access import content_of
from tests.support import fitted, sample

TEXTS = ["Clean room and a lovely view.", None, "Rude staff 😠\ud83d"]


def described(corpus):
    phrases, tokens = content_of(corpus).phrases(), content_of(corpus).tokens()
    return (
        corpus.texts,
        corpus.entities,
        repr({name: column.tolist() for name, column in corpus.aspect_ratings.items()}),
        repr(corpus.overall.tolist()),
        (corpus.language, corpus.scale, corpus.aspect_scale),
        corpus.phrase_counts.tolist(),
        [phrases.head_words[head] for head in phrases.heads],
        [phrases.modifier_words[modifier] for modifier in phrases.modifiers],
        [(tokens.words[code >> 4], code & 15) for code in tokens.codes.tolist()],
    )


def build(source, rows=(0, 1, 2)):
    def pick(column):
        return [column[row] for row in rows]

    rest = pick([9, None, 1.5]), pick([7, None, "7"]), {"room": pick([5, 1, None])}
    scales = {"scale": (1, 10), "aspect_scale": (1, 5)}
    if source == "phrases":
        return fa.Corpus.from_phrases(pick(fa.extract_phrases(TEXTS)), *rest, **scales)
    return fa.Corpus.from_texts(pick(TEXTS), *rest, keep_text=source == "texts", **scales)


sources = pytest.mark.parametrize("source", ["texts", "tokens", "phrases"])


@sources
def test_saving_and_pickling_keep_everything(source, tmp_path):
    corpus = build(source)
    corpus.save(tmp_path / "corpus.npz")
    assert corpus.entities == [7, None, "7"]
    assert described(fa.load(tmp_path / "corpus.npz")) == described(corpus)
    assert described(pickle.loads(pickle.dumps(corpus))) == described(corpus)
    corpus[:0].save(tmp_path / "corpus.npz")
    assert len(fa.load(tmp_path / "corpus.npz")) == 0


@sources
@given(st.lists(st.integers(-3, 2), max_size=6), st.integers(0, 6), st.booleans())
def test_slicing_and_joining_equal_building(source, rows, cut, parsed_first):
    corpus = build(source)
    if parsed_first:
        described(corpus)
    expected = described(build(source, rows))
    assert described(corpus[rows]) == expected
    assert described(fa.Corpus.concat([corpus[rows[:cut]], build(source, rows[cut:])])) == expected


def test_masks_slices_and_bad_keys():
    corpus = build("texts")
    assert corpus[corpus.overall > 1].entities == corpus[::2].entities == [7, "7"]
    assert corpus[-1].entities == ["7"]
    for key in 3, [True], [0.5], "room", np.ones((2, 2), int):
        with pytest.raises(IndexError):
            corpus[key]


def test_joining_fills_gaps_and_refuses_mismatches():
    plain = fa.Corpus.from_texts(["Fine."], scale=(1, 10))
    joined = fa.Corpus.concat([plain, build("texts")])
    assert joined.entities == [None, 7, None, "7"]
    assert joined.aspect_scale == (1, 5)
    np.testing.assert_array_equal(joined.aspect_ratings["room"], [np.nan, 5, 1, np.nan])
    for other, cause in (build("phrases"), "same way"), (sample(), "differ in scale"):
        with pytest.raises(fa.InputError, match=cause):
            fa.Corpus.concat([plain, other])


def test_a_corpus_owns_its_arrays_and_hands_out_read_only_ones():
    stars = np.array([1.0, 2.0])
    corpus = pickle.loads(pickle.dumps(fa.Corpus.from_texts(["a", "b"], stars, None, {"x": stars})))
    stars[:] = 5
    for array in corpus.overall, corpus.aspect_ratings["x"], corpus.phrase_counts:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 3
    assert corpus.overall.tolist() == [1, 2]


@pytest.mark.parametrize("dtype", ["u1", "i2", ">i4", "u8", "f2", "O"])
def test_read_only_strided_and_any_integer_inputs_work(dtype):
    column = np.arange(1, 6).astype(dtype)[::-2]
    column.flags.writeable = False
    corpus = fa.Corpus.from_texts(np.array(["a", "b", "c"]), column, column, {"x": column})
    assert corpus.overall.tolist() == corpus.entities == [5, 3, 1]
    assert corpus[np.array([2, 0], "u1")].texts == ("c", "a")


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_columns_and_frames_of_other_libraries_go_in(library):
    module = pytest.importorskip(library)
    columns = {"text": ["Nice room.", None], "stars": [4, None], "hotel": [11, None]}
    if library == "pandas":
        frames = [
            module.DataFrame(columns, index=[5, 3]),
            module.DataFrame(columns).convert_dtypes(),
        ]
    else:
        frames = [module.table(columns) if library == "pyarrow" else module.DataFrame(columns)]
    expected = described(fa.Corpus.from_texts(*columns.values(), {"stars": [4, None]}))
    for frame in frames:
        ratings = frame[["stars"]] if library == "pandas" else frame.select(["stars"])
        corpus = fa.Corpus.from_texts(frame["text"], frame["stars"], frame["hotel"], ratings)
        assert described(corpus) == expected
        with pytest.raises(fa.InputError, match="one column"):
            fa.Corpus.from_texts(frame)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_results_come_out_as_frames(library):
    pytest.importorskip(library)
    table = fitted("rabi").rate_entities(sample())
    frame = getattr(table, f"to_{library}")()
    assert list(frame.index if library == "pandas" else frame["entity"]) == table.entities
    assert list(frame["location"]) == table.ratings[:, 1].tolist()
    assert list(frame["service_mentions"]) == table.mentions[:, 2].tolist()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"texts": "one text"}, "one column"),
        ({"texts": ["a", b"b"]}, r"texts\[1\] must be a string"),
        ({"overall": [1]}, "1 values for 2 reviews"),
        ({"overall": [5, 6]}, r"overall\[1\] is 6, off the scale of 1 to 5"),
        ({"overall": [5, np.inf]}, "off the scale"),
        ({"overall": ["good", 1]}, r"overall\[0\] must be a number"),
        ({"entities": [1.5, 2]}, "string or an integer"),
        ({"aspect_ratings": {"room": [0, 1]}}, r"'room'\]\[0\] is 0"),
        ({"aspect_ratings": [[1, 2]]}, "must map names"),
        ({"scale": (5, 5)}, "lowest, highest"),
        ({"scale": "15"}, "lowest, highest"),
        ({"language": "English"}, "language"),
        ({"n_jobs": "two"}, "n_jobs"),
    ],
    ids=str,
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(fa.InputError, match=cause):
        fa.Corpus.from_texts(**{"texts": ["a", "b"]} | arguments)


@pytest.mark.parametrize(
    "phrases", [[("room", "clean")], [["ab"]], [[("room", 1)]], [[("a", "b", "c")]]]
)
def test_bad_phrases_are_named(phrases):
    with pytest.raises(fa.InputError, match=r"phrases\[0\]"):
        fa.Corpus.from_phrases(phrases)


def test_given_phrases_are_spelled_like_found_ones():
    given = fa.Corpus.from_phrases([[("Rooms", "Not Clean")]])
    found = fa.Corpus.from_texts(["The rooms weren't clean."])
    assert described(given)[6:8] == described(found)[6:8] == (["room"], ["not clean"])


def test_what_a_corpus_lacks_is_named():
    with pytest.raises(fa.InputError, match="keep_text"):
        fitted("rabi").explain(build("tokens"))
    with pytest.warns(fa.FastaspectWarning, match="language"):
        fitted("lookup").predict(fa.Corpus.from_texts(["Gut."], language="de"))


def test_a_corpus_with_almost_no_phrases_warns():
    corpus = fa.Corpus.from_texts(["Номер был чистый, а персонал очень вежливый."] * 200)
    with pytest.warns(fa.FastaspectWarning, match="is the language really 'en'"):
        assert corpus.phrase_counts.sum() < 20
