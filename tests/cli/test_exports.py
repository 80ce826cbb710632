"""Exports as scrapers, survey tools and data frames write them. The files are model-written."""

import bz2
import gzip
import json
import shlex
import shutil
import sys
import zoneinfo
from pathlib import Path

import numpy as np
import pytest

import fastaspect as fa
from fastaspect.corpus.access import details_of
from fastaspect.io import chunks
from tests.support import run_python

EXPORTS = Path(__file__).parent.parent / "fixtures" / "exports"
FIRST = "The room was filthy and the receptionist was rude."
NEEDS = {".parquet": "pyarrow", ".xlsx": "openpyxl"}


def export(name):
    pytest.importorskip(NEEDS.get(Path(name).suffix, "csv"))
    return shutil.copy(EXPORTS / name, name)


def read(name, **options):
    return fa.read_reviews(export(name), **options)


@pytest.fixture
def rate(run):
    return lambda name, flags="": run("rate --model hotels", [export(name), *shlex.split(flags)])


@pytest.mark.parametrize(
    ("name", "columns", "reviews", "skipped"),
    [
        ("header_silent.csv", "text = Comment", 6, "0 rows"),
        ("header_taken_from_data.csv", "text = Comment", 6, "0 rows"),
        ("pros_cons.csv", "pros = pros; cons = cons", 6, "0 rows"),
        ("late_quote.tsv.xz", "text = text", 8002, "0 rows"),
        ("padded.csv.xz", "text = text", 3, "0 rows"),
        ("outscraper_nested.json", "review_text; overall = review_rating", 6, "0 rows"),
        ("qualtrics.csv", "text = Q2", 6, "2 rows (2 of a survey's header)"),
        ("surveymonkey.csv", "text = Is there anything", 6, "1 row (1 of a survey's header)"),
        ("reply.csv", "text = Remarks", 30, "0 rows"),
        ("rate_column.csv", "overall = rate", 6, "0 rows"),
        ("apify_maps.json", "overall = stars", 6, "0 rows"),
        ("late_key.jsonl.gz", "entity = hotel", 10_001, "0 rows"),
    ],
)
def test_every_review_is_read_and_counted(rate, name, columns, reviews, skipped):
    outcome = rate(name, "--by review")
    assert len(outcome.rows) == reviews
    assert columns in outcome.err
    assert f"Read {reviews:,} reviews and skipped {skipped}\n" in outcome.err


def test_skipped_rows_are_counted_by_kind(run):
    Path("a.csv").write_text("Survey\n\ntext,stars\nGood,5\n,\ntext,stars\nBad,1\nTotal,6\n\n")
    kinds = "2 above the header, 1 empty, 1 repeating the header, 1 with a total"
    assert f"Read 2 reviews and skipped 5 rows ({kinds})" in run("rate a.csv --model hotels").err


@pytest.mark.parametrize(
    ("name", "flags", "cause"),
    [
        ("open_quote.tsv", "", "row 2 has a double quote that joins 3 lines"),
        ("semeval.xml", "", "XML is not read"),
        ("tripadvisor_50.csv", "--scale 1-5", "(--scale 10-50)"),
    ],
)
def test_a_refusal_gives_the_cause_or_the_flag(rate, name, flags, cause):
    status, out, err = rate(name, flags)
    assert (status, out) == (2, "")
    assert cause in err


def test_a_damaged_second_stream_is_an_error(run):
    first, second = bz2.compress(b"text\nGood\n"), bytearray(bz2.compress(b"Bad\n" * 100))
    Path("whole.csv.bz2").write_bytes(first + second)
    assert len(fa.read_reviews("whole.csv.bz2")) == 101
    second[12] ^= 0xFF
    Path("damaged.csv.bz2").write_bytes(first + second)
    status, _, err = run("rate damaged.csv.bz2 --model hotels")
    assert status == 2
    assert "cut short or damaged" in err


def test_a_late_quote_is_kept():
    assert read("late_quote.tsv.xz").texts[-2:] == ('"Spacious" they said', "ok")


def test_nested_reviews_have_their_place_and_not_its_average():
    corpus = read("outscraper_nested.json")
    assert corpus.entities == ["Alder Inn"] * 3 + ["Birch House"] * 3
    assert (corpus.texts[0], corpus.overall[:3].tolist()) == (FIRST, [1, 2, 5])
    assert corpus.aspect_ratings == {}


@pytest.mark.parametrize("name", ["pd_split.json", "pd_columns_strindex.json"])
def test_pandas_layouts(name):
    corpus = read(name)
    assert (corpus.entities, corpus.overall.tolist()) == (["A", "B", "C"], [5, 2, 3])
    assert corpus.texts[1] == '"Spacious" they said. Tiny.'


def test_survey_answers_are_ratings():
    assert read("qualtrics.csv").overall.tolist() == [1, 2, 5, 5, 4, 1]
    corpus = read("surveymonkey.csv")
    assert (corpus.texts[0], corpus.overall.tolist()) == (FIRST, [1, 2, 5, 5, 4, 1])


def test_the_bank_is_the_entity(data_dir):
    banks = fa.read_reviews(data_dir / "exports/bank-apps.csv.xz").entities
    assert banks[0] == "Bank of Abyssinia"


@pytest.mark.parametrize("name", ["thumbs.csv", "thumbs_true_false.csv"])
def test_thumbs(name):
    assert read(name).overall.tolist() == [0, 0, 1, 1, 1, 0]


@pytest.mark.parametrize(
    "name", ["word_ratings.csv", "tripadvisor_bubble.csv", "tripadvisor_50.csv"]
)
def test_words_and_tens_are_stars(name):
    corpus = read(name)
    assert corpus.scale.to_stars(corpus.overall).tolist() == [1, 2, 5, 5, 4, 1]


def test_html_line_breaks_are_line_breaks(rate):
    marked, plain = rate("airbnb_br.csv").rows
    assert list(marked.values())[1:] == list(plain.values())[1:]
    quoted = fa.load_pretrained("hotels").explain(read("airbnb_br.csv"))
    assert {"Filthy room", "Rude staff"} <= {clause.text for own in quoted[:3] for clause in own}


def test_a_time_with_a_dot(run):
    Path("a.csv").write_text("text,date\nGood,24-02-2015 11.35\n")
    assert run("rate a.csv --model hotels --by month").rows[0]["month"] == "2015-02"


def test_long_ids_stay_exact(rate):
    ids = [str(123456789012345678 + n) for n in range(3)]
    assert [row["hotel_id"] for row in rate("decimal_id.parquet").rows] == ids
    assert read("decimal_id.parquet").overall[:2].tolist() == [4.5, 1]


def test_copied_columns_keep_their_types(run):
    parquet = pytest.importorskip("pyarrow.parquet")
    given = parquet.read_table(export("typed.parquet")).flatten().drop_columns(["room"])
    assert run("impute typed.parquet --model hotels -o o.parquet").status == 0
    assert parquet.read_table("o.parquet", columns=given.column_names).equals(given)
    kept = ["date", "tags", "booking"]
    for command in "phrases", "mismatches --model hotels --gap 0.001":
        assert run(command, "typed.parquet -o o.parquet", *(f"--keep {n}" for n in kept))[0] == 0
        assert parquet.read_table("o.parquet").select(kept).schema == given.select(kept).schema
    assert run("impute typed.parquet --model hotels -o o.json").status == 0
    [first, _] = json.loads(Path("o.json").read_text("utf-8"))
    for name in "verified", "booking", "tags", "u":
        assert first[name] == given[name][0].as_py()


@pytest.mark.parametrize("name", ["polars_binary.parquet", "binother.parquet"])
def test_binary_columns(run, name):
    assert read(name).texts == ("Nice room, café.", "Bad staff, naïve.", "房间 ok")
    assert len(run("impute --model hotels", name).rows) == 3


def test_times_need_neither_pandas_nor_a_database_of_zones():
    program = f"""
        import sys, zoneinfo
        class Absent:
            def find_spec(name, *_):
                if name.partition(".")[0] in ("pandas", "pytz", "tzdata"):
                    raise ModuleNotFoundError(name)
        sys.meta_path.insert(0, Absent)
        zoneinfo.reset_tzpath([])
        from fastaspect.cli import main
        for name in {[str(EXPORTS / export(name)) for name in ("dur.parquet", "ts_utc.parquet")]}:
            assert main(["impute", name, "--model", "hotels"]) == 0
    """
    result = run_python(program)
    assert result.returncode == 0, result.stderr
    assert "2024-05-31T23:59:59.123456+00:00" in result.stdout


@pytest.mark.skipif("Asia/Tokyo" not in zoneinfo.available_timezones(), reason="needs time zones")
def test_a_time_is_in_its_own_zone(rate):
    assert rate("typed.parquet", "--by month").rows[0]["month"] == "2024-06"


def test_a_late_fraction_widens_its_column(run, monkeypatch):
    parquet, book = pytest.importorskip("pyarrow.parquet"), pytest.importorskip("openpyxl")
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 2)
    workbook = book.Workbook()
    for row in ["text", "price"], ["ok", 100], ["ok", 100], ["ok", 99.5]:
        workbook.active.append(row)
    workbook.save("a.xlsx")
    assert run("impute a.xlsx --model hotels -o o.parquet").status == 0
    assert parquet.read_table("o.parquet")["price"].to_pylist() == [100, 100, 99.5]


@pytest.mark.parametrize("name", ["x.xlsx.gz", "x.xlsx.xz", "x.parquet.bz2"])
def test_binary_formats_are_written_compressed(run, name):
    pytest.importorskip(NEEDS[Path(name).suffixes[0]])
    assert run("impute sample.csv --model hotels -o", name).status == 0
    assert len(run("rate --model hotels --by review", name).rows) == 160


def test_escapes_survive_a_workbook(run):
    assert read("xw.xlsx").texts[0] == "Nice\r\nroom 😀"
    assert run("impute xw.xlsx --model hotels -o o.xlsx").status == 0
    for name in "xw.xlsx", "o.xlsx":
        assert run("impute --model hotels", name).rows[0]["code"] == "ORD_x0041_7"


def test_formulas_with_no_value_get_a_warning(rate):
    assert "no saved value, which are read as empty: 3, from cell B2" in rate("pd_formula.xlsx").err


def test_merged_names_are_filled_down():
    assert read("merged.xlsx").entities == ["Alba", "Alba", "Brio", "Brio"]


def test_a_late_key_serves_every_command(run, rate):
    assert [row["reviews"] for row in rate("late_key.jsonl.gz").rows] == ["1", "10000"]
    rows = run("impute late_key.jsonl.gz --model hotels").rows
    assert (rows[0]["hotel"], rows[-1]["hotel"], rows[-1]["room"]) == ("", "A", "2.0")


def test_two_long_cells_in_a_row():
    assert list(map(len, read("two_9M_cells.csv.gz", text="text").texts)) == [8_999_999]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_small_files_that_unpack_to_gigabytes_are_refused_in_little_memory():
    start, part = gzip.compress(b'{"reviews":['), gzip.compress(b"{}," * 2**20)
    Path("nest.json.gz").write_bytes(start + part * 76 + gzip.compress(b"{}]}"))
    names = [
        str(Path(name).resolve()) for name in ("nest.json.gz", export("repeated_text.parquet"))
    ]
    result = run_python(f"""
        import re
        from fastaspect.cli import main
        for name in {names}:
            assert main(["rate", name, "--model", "hotels"]) == 2
        print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
    """)
    assert result.stderr.count("past the limit") == 2
    assert int(result.stdout) < 2**20


def test_columns_that_may_not_be_aspects_are_named():
    Path("a.csv").write_text("text,party,rooms booked,Service,Spa rating\na,2,1,4,4\nb,4,2,5,3\n")
    with pytest.warns(fa.FastaspectWarning, match="ratings: 'party', 'rooms booked'; if any"):
        fa.read_reviews("a.csv")


def test_a_column_of_cons_holds_complaints(rate):
    alder, birch = rate("pros_cons.csv").rows
    assert float(alder["location"]) > float(birch["location"]) + 0.5
    assert float(birch["service"]) > float(alder["service"]) + 0.5
    corpus = read("pros_cons.csv")
    clauses = fa.load_pretrained("hotels").explain(corpus)
    located = [next(c.rating for c in own if c.aspect == "location") for own in clauses]
    assert np.min(located[:3]) > 3.7
    assert np.max(located[3:]) < 2.5


def test_nothing_under_cons_is_no_complaint():
    corpus = read("booking515k.csv", scale=(1, 10))
    assert corpus.texts[1:5] == (
        "Cons: Breakfast and staff",
        "Pros: Location\n\nCons: The room",
        "Pros: Lovely staff and a spotless room",
        "Pros: Staff",
    )


def test_patterns_are_expanded_where_the_shell_leaves_them(run):
    for name in "a[1].csv", "a[2].csv":
        Path(name).write_text(f"text,hotel\nGood,{name}\n")
    assert [row["hotel"] for row in run("rate a[?].csv --model hotels").rows] == [
        "a[1].csv", "a[2].csv",
    ]  # fmt: skip
    assert "b*.csv: " in run("rate b*.csv --model hotels").err


def test_the_first_line_names_every_role_and_what_was_left(rate):
    assert rate("play_console_utf16.csv").err.splitlines()[0] == (
        "play_console_utf16.csv: text = Review Text; overall = Star Rating; entity = Package Name; "
        "date = Review Submit Date and Time; version = App Version Name; scale = 1-5; not used: "
        "'App Version Code' as version, 'Review Submit Millis Since Epoch', "
        "'Review Last Update Date and Time', 'Review Last Update Millis Since Epoch', "
        "'Developer Reply Date and Time' as date, 'Developer Reply Text' as text"
    )
    for name, count in [
        ("read_more_suffix.csv", "'READ MORE' is left out of 4 texts"),
        ("survey_non_answers.csv", "36 placeholders are read as blank"),
    ]:
        assert rate(name).err.splitlines()[0].endswith(count)


def test_hidden_rows_are_counted(rate):
    remark = "20 of the rows are hidden in the workbook"
    assert f"skipped 0 rows; {remark}\n" in rate("hidden.xlsx").err
    with pytest.warns(fa.FastaspectWarning, match=remark):
        assert details_of(read("hidden.xlsx")).remarks == (f"{remark}.",)


def test_a_reversed_scale_gives_the_results_of_an_upright_one(run):
    for name, stars in ("up.csv", (5, 4, 1)), ("down.csv", (1, 2, 5)):
        Path(name).write_text("text,stars,room\nGood,{},{}\nBad,{},\n".format(*stars))
    assert (
        run("rate down.csv --scale 5-1 --seeds room,").out == run("rate up.csv --seeds room,").out
    )
    up, down = (
        [float(row["room"]) for row in run(f"impute {flags} --model hotels").rows]
        for flags in ("up.csv", "down.csv --scale 5-1")
    )
    assert down == pytest.approx([6 - rating for rating in up])


@pytest.mark.parametrize("command", ["summary", "rate", "label"])
def test_aspects_are_proposed_from_the_whole_file(run, monkeypatch, command):
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 20)
    texts = [f"The {thing} was awful, {n}." for thing in ("battery", "pizza") for n in range(100)]
    expected = ", ".join(fa.propose_aspects(fa.Corpus.from_texts(texts, language="auto")))
    assert {"battery", "food"} <= set(expected.split(", "))
    for rows in texts, texts[::-1]:
        Path("a.tsv").write_text("n\ttext\n" + "".join(f"\t{text}\n" for text in rows))
        outcome = run(command, "a.tsv")
        assert f"Proposed aspects: {expected}\n" in outcome.err
        assert command != "rate" or len(outcome.rows) == 200


@pytest.mark.parametrize("name", ["airline-seats.csv", "broker-three-languages.csv.xz"])
def test_a_real_export_gives_a_report_with_no_flags(run, data_dir, name):
    assert run("report -o a.html", [str(data_dir / "exports" / name)]).status == 0


def test_a_report_takes_the_named_ratings_for_its_aspects(run):
    assert run("report sample.csv --aspect room --save-seeds s.toml -o a.html").status == 0
    assert list(fa.read_seeds("s.toml")) == ["room"]
