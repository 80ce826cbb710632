"""The kernels that read files, against their twins, and the joints between blocks."""

import io
import warnings
from collections import Counter
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import fastaspect as fa
from fastaspect._kernels.files.columns import hash_texts, strip_cells
from fastaspect._kernels.files.records import split_records
from fastaspect._kernels.files.rows import append_rows, doubtful_rows
from fastaspect.corpus.factors import factorised
from fastaspect.io import encodings, names
from fastaspect.io.chunks import TypedCells, measured
from fastaspect.io.formats import delimited
from fastaspect.io.options import Options
from tests.reference import files as twin


@given(
    st.text('",§¨\n a\0😀', max_size=40), st.sampled_from(",§"), st.booleans(), st.integers(1, 4)
)
@example('a,"b\n', ",", False, 1)
@example('"a""', ",", True, 1)
@example('\n \n"a" ,', ",", False, 2)
def test_records_are_those_of_the_csv_module(text, separator, strict, most):
    found, start, fault, data = [], 0, -1, text.encode()
    while start < len(data) and fault < 0:
        facts = np.empty((4, most), np.int64)
        cells, count, fault = split_records(data, start, separator.encode(), strict, *facts)
        for start, width, size, height in facts.T[:count].tolist():
            own, cells = cells[:width], cells[width:]
            assert size == sum(map(len, own))
            found.append((own, len(data[:start].decode()), height))
        assert not cells
    assert (found, fault >= 0) == twin.split_records(text, separator, strict)


TEXTS = st.text(st.sampled_from("aZ9 \t\x1f\x7f\x85\u3000-é😀\0\ud800"), max_size=5)
CELLS = st.lists(TEXTS | st.none() | st.integers(0, 3), max_size=30)


@given(CELLS, st.sampled_from([list, tuple, TypedCells]))
def test_passes_over_a_column_are_those_of_the_twins(cells, kind):
    distinct, numbers = factorised(kind(cells))
    assert (distinct, numbers.tolist()) == twin.number_cells(cells)
    assert measured(kind(cells)).tolist() == [len(c) if isinstance(c, str) else 0 for c in cells]
    lengths, hashes = np.empty(len(cells), np.int64), np.empty(len(cells), np.uint64)
    texts = strip_cells(kind(cells), lambda row: f" {cells[row]}", lengths)
    assert texts == [str(cell).strip() for cell in cells]
    assert lengths.tolist() == list(map(len, texts))
    hash_texts(kind(texts), hashes)
    assert hashes.tolist() == list(map(twin.hash_text, texts))


@given(CELLS, st.integers(1, 3))
def test_passes_over_rows_are_those_of_the_twins(cells, width):
    starts, columns = np.arange(len(cells) - width + 1)[::2], [["x"] for _ in range(width)]
    append_rows(cells, starts, columns)
    assert columns == [["x", *(cells[s + place] for s in starts)] for place in range(width)]
    assert doubtful_rows(cells, starts, "a") == twin.doubtful_rows(columns[0][1:], "a")


def test_a_cell_that_is_not_there_is_an_error():
    with pytest.raises(IndexError):
        append_rows(["a"], np.array([0]), [[], []])
    with pytest.raises(IndexError):
        doubtful_rows(["a"], np.array([1]), "a")
    for cells in [], ["a"], ("a",):
        with pytest.raises(IndexError):
            strip_cells(cells, str, np.empty(2, np.int64))


def test_cells_that_share_a_slot_keep_their_own_strings():
    cells = [str(number % 3000) for number in range(9000)]
    facts = np.empty((4, 1), np.int64)
    assert split_records(",".join(cells).encode(), 0, b",", True, *facts)[0] == cells


@given(st.text("a\r\né€😀"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.integers(1, 9))
def test_text_is_read_as_python_reads_it_wherever_a_part_ends(text, encoding, size):
    def file():
        return io.BufferedReader(io.BytesIO(text.encode(encoding)))

    expected = io.TextIOWrapper(file(), encoding).read()
    opened = encodings.open_text(file(), "utf-8")
    with patch.object(encodings, "_PART_CHARACTERS", size):
        parts = list(encodings.whole_lines("a", opened, opened.read(size)))
    assert "".join(parts) == expected
    assert all(part.endswith("\n") for part in parts[:-1])


@given(st.text(st.characters() | st.sampled_from("aZ9 _-@[`{é\u0301ßİﷺ½\ud800")))
@example("ﷺ" * 400)
def test_plain_words_are_those_of_the_twin(text):
    assert names.plain(text) == twin.plain_words(text, 300)


ANSWERS = "n/a", "No comment.", "no\ncomment", "No hot water", "", "👍", "Nothing bad", "нет", "ok"


@given(st.lists(st.sampled_from(ANSWERS)))
def test_many_texts_match_a_pattern_as_each_does_alone(texts):
    patterns = "non_answer", "denial"
    expected = {
        place: words
        for place, words in enumerate(twin.plain_words(text, 300) for text in texts)
        if not words or any(names.pattern(name).fullmatch(words) for name in patterns)
    }
    assert names.whole_matches(texts, *patterns) == expected


def test_every_character_is_spelled_as_by_the_twin():
    characters = "".join(map(chr, range(0x20000)))
    for start in range(0, len(characters), 100):
        text = "a".join(characters[start : start + 100])
        assert names.plain(text) == twin.plain_words(text, 300)


LINES = [
    "Good,4", '"Good, and clean",5', '"Good', 'and clean",3', '"Good,4', 'Bad",2', "", ",", "---,",
    "text,overall", "Total,4", "Bad", '"Best" room,4',
]  # fmt: skip


def outcome(texts):
    skipped = Counter()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            chunks = delimited.read_delimited("a", iter(texts), Options(), skipped)
            found = [(list(c.numbers), c.column(0), c.size) for c in chunks], skipped
        except fa.InputError as error:
            found = str(error)
    return found, [str(warning.message) for warning in caught]


@given(st.lists(st.sampled_from(LINES), max_size=8), st.sampled_from(",\t"))
def test_where_a_block_ends_changes_no_row_and_no_message(lines, separator):
    lines = ["text,overall", *["Fine,3"] * 40, *lines]
    lines = [line.replace(",", separator) + "\n" for line in lines]
    with patch.multiple(delimited, _SAMPLE_BYTES=100, _BLOCK_BYTES=1, _BLOCK_ROWS=1):
        one_by_one = outcome(lines)
    assert one_by_one == outcome(["".join(lines)])


def test_an_open_quote_is_refused_at_the_limit_of_lines(monkeypatch):
    monkeypatch.setattr(delimited, "_MAX_ROW_LINES", 5)
    for end in "", 'fine",4\n':
        text = 'text,overall\nGood,4\n"Bad\n' + "and\n" * 5 + end
        with pytest.raises(fa.LimitError, match="row 3 is past the limit"):
            list(delimited.read_delimited("a", iter([text]), Options(), Counter()))
