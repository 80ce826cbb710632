"""Any bytes give a corpus or one of our errors, and whatever is written well reads back."""

import csv
import datetime
import io
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastaspect as fa

pytestmark = pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")

TRIPADVISOR = [
    "<Author>", "<Content>", "<Date>", "<Rating>", "<Overall>", "<Rooms>", "<URL>", "<img ", "\n",
    "\r\n", "\t", "5", "-1", "0", "9", "<Rating>4\t5\t-1\t3\t0\t2\t1\t-1\n", "\n<Content>fine\n",
]  # fmt: skip
TABLE = [
    "text", "overall", "hotel", "hotel_id", "room", "Total", "sep=", ",", ";", "\t", '"', "\n",
    "\r", "4", "3,5", "4/0", "1e99", "-", "NA", "text,overall\n", "good,4\n",
]  # fmt: skip
JSON = ["{", "}", "[", "]", ",", ":", '"text"', '"overall"', "4", "NaN", "null", '"\\ud800"', "\n"]
DATES = ["2024", "31", "5", "00", "May", "-", "/", ".", " ", "T", ":", "年"]

texts = st.text(st.characters(codec="utf-8", exclude_characters="\r"), max_size=30)
# Three letters more keep a text from being a placeholder or a number.
reviews = st.lists(st.tuples(texts.map("{}zzz".format), st.integers(1, 5)), min_size=1, max_size=6)


def jumbles(pieces):
    return st.lists(st.sampled_from(pieces) | texts.map(lambda text: text[:2])).map("".join)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")

    def read(content, name):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return fa.read_reviews(folder / name)

    return read


def assert_read_or_refused(read, content, name):
    with suppress(fa.InputError):
        corpus = read(content, name)
        assert len(corpus.texts) == len(corpus.overall) > 0


@given(jumbles(TRIPADVISOR))
def test_jumbled_tripadvisor_files(read, content):
    assert_read_or_refused(read, "<Author>" + content, "hotel_1.txt")


@given(st.sampled_from(["", "text,overall\n"]), jumbles(TABLE))
def test_jumbled_tables(read, header, content):
    assert_read_or_refused(read, header + content, "a.csv")


@given(jumbles(JSON))
def test_jumbled_json(read, content):
    assert_read_or_refused(read, content, "a.json")


@given(
    st.recursive(
        st.none() | st.booleans() | st.floats() | st.integers() | texts,
        lambda inner: (
            st.lists(inner, max_size=3)
            | st.dictionaries(st.sampled_from(["text", "overall", "hotel", "0", ""]), inner)
        ),
    )
)
def test_json_of_any_shape(read, value):
    assert_read_or_refused(read, json.dumps(value), "a.json")


@given(st.sampled_from([b"", b"\x1f\x8b", b"BZh91AY", b"\xfd7zXZ", b"PK\x03\x04"]), st.binary())
def test_any_bytes(read, start, content):
    assert_read_or_refused(read, start + content, "a.dat")


@given(jumbles(DATES))
def test_jumbled_dates(cell):
    with suppress(fa.InputError):
        [day] = fa.Corpus.from_texts([""], dates=[cell]).dates.tolist()
        assert day is None or isinstance(day, datetime.date)


def assert_same(corpus, written):
    assert list(corpus.texts) == [text.strip() for text, _ in written]
    assert corpus.overall.tolist() == [stars for _, stars in written]


@given(reviews)
def test_tripadvisor_files_read_back(read, written):
    content = "".join(
        f"<Author>a\r\n<Content>{text}\r\n<Rating>{stars}" + "\t-1" * 7 + "\r\n\r\n"
        for text, stars in written
    )
    assert_same(read(content, "hotel_1.txt"), written)


@given(reviews, st.sampled_from(",;\t|"))
def test_tables_read_back(read, written, separator):
    csv.writer(file := io.StringIO(), delimiter=separator).writerows(
        [("text", "overall"), *written]
    )
    assert_same(read(file.getvalue(), "a.csv"), written)
