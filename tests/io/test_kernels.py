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
from fastaspect._kernels.files.line_ends import with_line_feeds
from fastaspect._kernels.files.records import split_records
from fastaspect.io import encodings, names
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


@given(st.text("a\r\n").map(str.encode))
def test_line_ends_are_those_of_the_twin(text):
    assert with_line_feeds(text) == twin.with_line_feeds(text)


def test_cells_that_share_a_slot_keep_their_own_strings():
    cells = [str(number % 3000) for number in range(9000)]
    facts = np.empty((4, 1), np.int64)
    assert split_records(",".join(cells).encode(), 0, b",", True, *facts)[0] == cells


@given(st.text("a\r\né€😀"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.integers(1, 9))
def test_text_is_read_as_python_reads_it_wherever_a_part_ends(text, encoding, size):
    def file():
        return io.BufferedReader(io.BytesIO(text.encode(encoding)))

    expected = io.TextIOWrapper(file(), encoding).read()
    reader = encodings.Utf8Reader(file(), "utf-8")
    assert "".join(map(bytes.decode, iter(lambda: reader.read(size), b""))) == expected
    reader = encodings.Utf8Reader(file(), "utf-8")
    with patch.object(encodings, "_PART_BYTES", size):
        parts = list(reader.whole_lines("a", reader.read(size)))
    assert b"".join(parts).decode() == expected
    assert all(part.endswith(b"\n") for part in parts[:-1])


@given(st.text(st.characters() | st.sampled_from("aZ9 _-@[`{é\u0301ßİﷺ½\ud800")))
@example("ﷺ" * 400)
def test_plain_words_are_those_of_the_twin(text):
    assert names.plain(text) == twin.plain_words(text, 300)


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
            chunks = delimited.read_delimited("a", map(str.encode, texts), Options(), skipped)
            found = [(c.numbers, c.column(0), c.size) for c in chunks], skipped
        except fa.InputError as error:
            found = str(error)
    return found, [str(warning.message) for warning in caught]


@given(st.lists(st.sampled_from(LINES), max_size=8), st.sampled_from(",\t"))
def test_where_a_block_ends_changes_no_row_and_no_message(lines, separator):
    lines = ["text,overall", *["Fine,3"] * 40, *lines]
    lines = [line.replace(",", separator) + "\n" for line in lines]
    with patch.multiple(delimited, _SAMPLE_BYTES=100, _BLOCK_ROWS=1):
        one_by_one = outcome(lines)
    assert one_by_one == outcome(["".join(lines)])


def test_an_open_quote_is_refused_at_the_limit_of_lines(monkeypatch):
    monkeypatch.setattr(delimited, "_MAX_ROW_LINES", 5)
    for end in b"", b'fine",4\n':
        text = b'text,overall\nGood,4\n"Bad\n' + b"and\n" * 5 + end
        with pytest.raises(fa.LimitError, match="row 3 is past the limit"):
            list(delimited.read_delimited("a", iter([text]), Options(), Counter()))
