"""Every format, and every way to save one, gives the reviews of a clean CSV file."""

import bz2
import gzip
import io
import json
import lzma
import os
import re
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import fastaspect as fa
from fastaspect.io import chunks
from fastaspect.io.formats import json_stream, workbooks
from fastaspect.io.options import Options
from fastaspect.io.sources import read_chunks

HEADER = ["hotel", "text", "overall", "front_desk"]
ROWS = [
    ["Café Alba", 'A "tiny" room,\nbut clean; fine.', 3.5, 4],
    ["Brio", "Rude staff.", 2, None],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
TEXT = '"A ""tiny"" room,\nbut clean; fine."'
HEAD, FIRST, SECOND = ",".join(HEADER) + "\n", f"Café Alba,{TEXT},3.5,4\n", "Brio,Rude staff.,2,\n"
CLEAN = HEAD + FIRST + SECOND
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


def assert_clean(corpus):
    assert corpus.entities == ["Café Alba", "Brio"]
    assert list(corpus.texts) == [row[1] for row in ROWS]
    assert corpus.overall.tolist() == [3.5, 2]
    assert list(corpus.aspect_ratings) == ["front_desk"]
    np.testing.assert_array_equal(corpus.aspect_ratings["front_desk"], [4, np.nan])


@pytest.fixture
def read(tmp_path):
    def read(content, name="reviews.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return fa.read_reviews(tmp_path / name, **options)

    return read


SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip("\n"),
    "semicolons": f"hotel;text;overall;front_desk\nCafé Alba;{TEXT};3,5;4,0\nBrio;Rude staff.;2;\n",
    "stated separator": f"sep=|\n{'|'.join(HEADER)}\nCafé Alba|{TEXT}|3.5|4\nBrio|Rude staff.|2|\n",
    "tabs": "\t".join(HEADER) + f"\nCafé Alba\t{TEXT}\t3.5\t4\nBrio\tRude staff.\t2\t\n",
    "title": "Reviews\n\n" + CLEAN,
    "padded title": "Guest survey,,,\nHotel,all,,\nRows,2,,\n,,,\n" + CLEAN,
    "dated title": "Exported,2024-05-31,,\nBy,Front office,,\n" + CLEAN,
    "wide title": "Report,Guest survey,Spring\nReviews,All hotels\n" + CLEAN,
    "repeated group names": "About,About,Ratings,Ratings\n" + CLEAN,
    "group names": "About,,Ratings,\n" + CLEAN,
    "empty rows": HEAD + "\n" + FIRST + ",,,\n  \n---,---,---,---\n" + SECOND + "\n\n",
    "header repeated": HEAD + FIRST + HEAD + SECOND,
    "header spelling": " HOTEL , Review Text,Overall Rating (1-5),Front Desk\n" + FIRST + SECOND,
    "spaces": HEAD + f" Café  Alba , {TEXT}, 3.5 , 4\nBrio\xa0, Rude staff. , 2, NA\n",
    "decomposed accent": CLEAN.replace("é", "e\u0301"),
    "spelled ratings": HEAD + f"Café Alba,{TEXT},3.5/5,4 stars\nBrio,Rude staff.,★★☆☆☆,n/a\n",
    "trailing separator": f"{HEAD[:-1]},\n{FIRST[:-1]},\n{SECOND[:-1]},\n",
    "row numbers": f",{HEAD}1,{FIRST}2,{SECOND}",
}


@pytest.mark.parametrize("way", SAVED)
def test_csv_as_people_save_it(read, way, recwarn):
    assert_clean(read(SAVED[way]))
    assert not recwarn


def test_a_total_is_left_out_with_a_warning(read):
    with pytest.warns(fa.FastaspectWarning, match="row 4 is a total"):
        assert_clean(read(CLEAN + "Total,,5.5,4\n"))


def test_a_title_above_unknown_names(read):
    corpus = read("Umfrage\nHaus;Meinung;Preis\nAlba;Das Zimmer war sehr sauber;80\n")
    assert corpus.texts == ("Das Zimmer war sehr sauber",)


@pytest.mark.parametrize(
    "content",
    [
        "Site,Kind,Notes\nSpa,Praise,A warm and clean pool\nHotel,Feedback,Slow to check us in\n",
        ",text\na,A warm and clean pool\nHotel,Feedback\n",
        "Site,Comment,,,\nSpa,A warm and clean pool,a,b,c\nHotel,Feedback,a,b,c\n",
        "text\nA warm and clean pool\nGreat stay, hotel\n",
        "text\nA warm and clean pool\nHotel, restaurant\n",
        "Site,Comment\nSpa,A warm and clean pool\nHotel,;Feedback;Date\n",
    ],
)
def test_a_review_is_never_the_header(read, content):
    corpus = read(content)
    assert (len(corpus), corpus.texts[0]) == (2, "A warm and clean pool")


def test_rows_above_a_review_that_looks_like_a_header_are_kept(read):
    rows = "Spa,The pool was warm and clean\nHotel,Feedback\nBar,The glasses were never washed\n"
    assert len(read("Site,Notes 2024\n" + rows)) == 3


def test_comments_on_a_review_are_not_reviews(read):
    replies = {"stars": 2, "comments": [{"text": "Thank you"}]}
    assert read(json.dumps([replies | {"text": t} for t in (None, "Bad")])).texts == ("", "Bad")
    assert read(json.dumps([replies | {"story": "The bed was hard"}]), text="story").overall == 2


def test_a_survey_s_second_header_row(read):
    qualtrics = "StartDate,EndDate,Q1\nStart Date,End Date,Tell us more\n,,The bed was very soft\n"
    assert read(qualtrics).texts == ("The bed was very soft",)
    monkey = "Respondent ID,Rate us,,Comments\n,Room,Service,Open-Ended Response\n9,4,2,Soft bed\n"
    ratings = read(monkey).aspect_ratings
    assert {name: column.tolist() for name, column in ratings.items()} == {
        "room": [4], "service": [2],
    }  # fmt: skip


def test_stray_quotes_that_join_rows_of_a_csv_file_get_a_warning(read, recwarn):
    assert len(read('hotel,text,stars\nA,"Nice, clean\nand quiet, too",5\n')) == 1
    assert not recwarn
    with pytest.warns(fa.FastaspectWarning, match="row 2 has a double quote that joins 3 lines"):
        read('hotel,text,stars\nA,"Great,5\nB,Bad,1\nC,The tv was 32",3\n')


def test_a_pipe_that_claims_to_be_seekable(monkeypatch):
    class WindowsPipe(io.BytesIO):
        def seek(self, *_):
            return 0

    content = workbook(Data=[HEADER, *ROWS])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(WindowsPipe(content)))
    assert_clean(fa.read_reviews("-"))


def test_tsv_whose_quotes_are_plain_characters(read):
    corpus = read('text\toverall\n"Best" hotel ever\t5\n"Never again\t1\n', "reviews.tsv")
    assert corpus.texts == ('"Best" hotel ever', '"Never again')


def test_quoted_tsv_with_a_quote_after_a_line_break(read):
    corpus = read('overall\ttext\n1\t"A\n""suite"" indeed"\n', "reviews.tsv")
    assert corpus.texts == ('A\n"suite" indeed',)


def test_one_column_keeps_its_commas(read):
    assert read("text\nClean, quiet\nNoisy\n").texts == ("Clean, quiet", "Noisy")


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_compressed(read, compress):
    assert_clean(read(compress(CLEAN.encode())))
    with pytest.raises(fa.InputError, match="cut short or damaged"):
        read(compress(CLEAN.encode())[:-9])


@pytest.mark.parametrize("content", [CLEAN.encode(), LINES.encode(), gzip.compress(CLEAN.encode())])
def test_standard_input(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert_clean(fa.read_reviews("-"))
    assert not sys.stdin.closed


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_another_encoding_is_asked_for(read, encoding):
    with pytest.raises(fa.InputError, match="encoding="):
        read(CLEAN.encode(encoding))
    assert_clean(read(CLEAN.encode(encoding), encoding=encoding))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_names_the_encoding(read, encoding):
    assert_clean(read(f"\ufeff{CLEAN}".encode(encoding)))
    assert_clean(read(gzip.compress(f"\ufeff{LINES}".encode(encoding)), encoding="cp1252"))


JSON = {
    "lines.jsonl": LINES,
    "lines.json": "\ufeff" + LINES + "\n",
    "list.json": json.dumps(RECORDS, indent=2),
    "list.txt": json.dumps(RECORDS),
    "wrapped.json": json.dumps({"tags": [{"id": 1}], "page": {"reviews": RECORDS}}),
    "columns.json": json.dumps(
        {key: {"0": RECORDS[0][key], "1": RECORDS[1][key]} for key in HEADER}
    ),
    "lists.json": json.dumps({key: [record[key] for record in RECORDS] for key in HEADER}),
    "index.json": json.dumps({"a": RECORDS[0], "b": RECORDS[1]}),
    "split.json": json.dumps({"columns": HEADER, "data": ROWS}),
    "table.json": json.dumps({"schema": {"fields": [{"name": "text"}]}, "data": RECORDS}),
    "pages.jsonl": "".join(json.dumps({"reviews": part}) + "\n" for part in ([], RECORDS)),
    "replies.json": json.dumps([r | {"comments": [{"text": "Thanks"}]} for r in RECORDS]),
    "places.json": json.dumps(
        {
            "results": [
                {
                    "hotel": hotel,
                    "rating": 4.1,
                    "reviews": [dict(zip(HEADER[1:], rest, strict=True))],
                }
                for hotel, *rest in ROWS
            ]
        }
    ),
    "nested.json": json.dumps(
        [
            {"hotel": hotel, "text": text, "ratings": {"overall": overall, "Front desk": desk}}
            for hotel, text, overall, desk in ROWS
        ]
    ),
}


@pytest.mark.parametrize("name", JSON)
def test_json(read, name):
    assert_clean(read(JSON[name], name))


@pytest.mark.parametrize("block", [1, 7, 100])
def test_json_values_may_span_blocks(read, monkeypatch, block):
    monkeypatch.setattr(json_stream, "_BLOCK", block)
    records = [{"text": f"é {n}" * n, "overall": 4.25, "seen": True} for n in range(1, 90)]
    corpus = read(json.dumps(records), "long.json")
    assert list(corpus.texts) == [record["text"] for record in records]
    assert set(corpus.overall) == {4.25}


def test_a_key_that_first_appears_late_is_read(read, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 2)
    late = '{"text": "a"}\n' * 3 + '{"text": "b", "overall": 2, "room": 4}\n'
    corpus = read(late, "late.jsonl")
    np.testing.assert_array_equal(corpus.overall, [np.nan] * 3 + [2])
    np.testing.assert_array_equal(corpus.aspect_ratings["room"], [np.nan] * 3 + [4])


def test_parquet(read):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    for records in RECORDS, json.loads(JSON["nested.json"]):
        parquet.write_table(arrow.Table.from_pylist(records), file := io.BytesIO())
        assert_clean(read(file.getvalue(), "reviews.parquet"))
    assert_clean(read(gzip.compress(file.getvalue()), "reviews.parquet.gz"))
    with pytest.raises(fa.InputError, match=r"cannot be read as a Parquet file \(Arrow.*footer"):
        read(file.getvalue()[:-20], "reviews.parquet")


def workbook(**sheets):
    book = pytest.importorskip("openpyxl").Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_xlsx_with_a_cover_sheet_and_a_title(read):
    cover = [["About"], ["Rows", 2]]
    assert_clean(read(workbook(Cover=cover, Data=[["Survey"], [], HEADER, *ROWS]), "a.xlsx"))


def test_a_formula_gives_its_saved_value(read, recwarn):
    content = workbook(Data=[HEADER, ROWS[0], ["Brio", "Rude staff.", "=1+1"]])
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(io.BytesIO(), "w") as new:
        file = new.fp
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>2</v>", old.read(name)))
    assert_clean(read(file.getvalue(), "a.xlsx"))
    assert not recwarn


def test_a_spreadsheet_s_error_is_no_blank(read):
    with pytest.raises(fa.InputError, match="row 3, column 'overall': '#DIV/0!' is not a rating"):
        read(workbook(Data=[HEADER, ROWS[0], ["Brio", "Rude staff.", "#DIV/0!"]]), "a.xlsx")


def test_a_strict_open_xml_workbook(read):
    plain, file = zipfile.ZipFile(io.BytesIO(workbook(Data=[HEADER, *ROWS]))), io.BytesIO()
    usual = rb"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/"
    with zipfile.ZipFile(file, "w") as strict:
        for name in plain.namelist():
            strict.writestr(name, re.sub(usual, rb"purl.oclc.org/ooxml/\1/", plain.read(name)))
    assert_clean(read(file.getvalue(), "a.xlsx"))


@pytest.mark.parametrize("frequency", ["D", "W", "M", "Q", "Y"])
def test_pandas_periods_are_their_first_days(read, frequency):
    pandas, _ = pytest.importorskip("pandas"), pytest.importorskip("pyarrow")
    periods = pandas.PeriodIndex(["2024-05-31", None], freq=frequency)
    pandas.DataFrame({"text": ["a", "b"], "month": periods}).to_parquet(file := io.BytesIO())
    expected = [periods[0].start_time.date(), None]
    assert read(file.getvalue(), "a.parquet").dates.tolist() == expected
    assert fa.Corpus.from_texts(["a", "b"], dates=periods).dates.tolist() == expected


def test_xlsx_with_two_sheets_of_reviews(read):
    content = workbook(May=[HEADER, ROWS[1]], June=[HEADER, *ROWS])
    with pytest.raises(fa.InputError, match="'May', 'June'; name one with sheet="):
        read(content, "a.xlsx")
    assert_clean(read(content, "a.xlsx", sheet="june"))
    with pytest.raises(fa.InputError, match="no sheet 'July'"):
        read(content, "a.xlsx", sheet="July")


def spreadsheet(rows):
    """An OpenDocument spreadsheet of (repeats, cells)."""

    def cell(value):
        if isinstance(value, str):
            lines = "".join(f"<text:p>{line}</text:p>" for line in value.split("\n"))
            return f'<table:table-cell office:value-type="string">{lines}</table:table-cell>'
        number = f'office:value-type="float" office:value="{value}"' if value else ""
        return f"<table:table-cell {number}/>"

    body = "".join(
        f'<table:table-row table:number-rows-repeated="{repeats}">{"".join(map(cell, cells))}'
        "</table:table-row>"
        for repeats, cells in rows
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            '<office:document-content><office:body><office:spreadsheet><table:table table:name="A">'
            f"{body}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


def test_xls_and_ods(read):
    pytest.importorskip("python_calamine")
    assert_clean(read(spreadsheet((1, row) for row in [HEADER, *ROWS]), "a.ods"))
    assert_clean(fa.read_reviews(Path(__file__).parent.parent / "fixtures/exports/titled.xls"))
    with pytest.raises(fa.InputError, match=r"cannot be read as a workbook \(.*Error: "):
        read(b"\xd0\xcf\x11\xe0\xa1", "a.xls")


@pytest.mark.skipif(
    sys.platform != "linux" or "libasan" in os.environ.get("LD_PRELOAD", ""),
    reason="needs a limit on memory",
)
def test_an_ods_file_that_repeats_a_long_row_is_refused(read, monkeypatch):
    pytest.importorskip("python_calamine")
    monkeypatch.setattr(workbooks, "MAX_MEMORY_BYTES", 1 << 27)
    with pytest.raises(fa.LimitError, match="memory"):
        read(spreadsheet([(1, ["text"]), (1_000_000, ["a" * 30_000])]), "a.ods")


def test_a_workbook_that_unpacks_too_far_is_refused(read):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/styles.xml", "<xf/>" * 2**21)
    with pytest.raises(fa.LimitError, match="compression ratio"):
        read(file.getvalue(), "a.xlsx")


def test_a_parquet_text_that_repeats_is_decoded_in_small_batches(tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    texts = arrow.DictionaryArray.from_arrays([0] * 2000, ["a" * 400_000])
    parquet.write_table(arrow.table({"text": texts}), tmp_path / "a", store_schema=False)
    assert len(next(read_chunks(tmp_path / "a", Options()))) < 400


def test_a_missing_extra_is_named(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(fa.MissingExtraError, match=r"fastaspect\[parquet\]"):
        read(b"PAR1\x15\x00", "reviews.parquet")


@pytest.mark.parametrize(
    "ratings",
    [
        "<Rating>4\t5\t-1\t3\t0\t2\t1\t-1\t\n",
        "<No. Reader>-1\n<Overall>4\n<Value>5\n<Rooms>-1\n<Location>3\n<Cleanliness>0\n"
        "<Check in / front desk>2\n<Service>1\n<Business service>-1\n",
    ],
)
def test_tripadvisor(read, ratings, recwarn):
    review = f"<Author>guest\n<Content>Fine view.\nLoud <b>bar</b>.\n<Date>Jan 6, 2009\n{ratings}\n"
    corpus = read(f"<Overall Rating>4\n<URL>x\n\n{review * 2}", "hotel_42_parsed.txt")
    assert corpus.entities == ["42", "42"]
    assert corpus.texts == ("Fine view.\nLoud <b>bar</b>.",) * 2
    assert corpus.overall.tolist() == [4, 4]
    first = {name: column[0] for name, column in corpus.aspect_ratings.items()}
    assert len(first) == 7
    rated = {name: value for name, value in first.items() if not np.isnan(value)}
    assert rated == {"value": 5, "location": 3, "front_desk": 2, "service": 1}
    assert not recwarn


def zipped():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("reviews.csv", CLEAN)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "has no reviews"),
        ("a.csv", HEAD, "has no reviews"),
        ("a.csv", "Alba,The room was very clean,4\nBrio,The staff were rude,2\n", "has no header"),
        ("a.txt", "The room was very clean\nThe staff were very rude\n", "holds the text"),
        ("a.csv", HEAD + "Alba,Clean, quiet,4,5\n", "row 2 has 5 cells, and the header has 4"),
        ("a.csv", "overall,text,\n4,Clean, quiet,\n", "row 2 has 4 cells"),
        ("a.csv", HEAD + "Alba,Clean\nand quiet,4,5\n", "row 2 has 2 cells"),
        ("a.csv", HEAD + 'Alba,"Clean,4,5\nBrio,"Loud",2,3\n', "row 2 has a double quote"),
        ("a.csv", HEAD + SECOND + 'Alba,"Cut of', "row 3 has a double quote"),
        ("a.jsonl", LINES + '{"text": oops}\n' + LINES, "line 3 is not valid JSON"),
        ("a.json", json.dumps(RECORDS)[:-1], "line 1 is not valid JSON"),
        ("a.json", '["Clean room"]', "record 1 must be an object"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", json.dumps({"may": RECORDS, "june": RECORDS}), "several lists"),
        ("a.txt", "<Author>a\n<Content>b\n<Rating>4\t5\n", "2 numbers after <Rating>"),
        ("a.txt", "<Author>a\nstray\n", "line 2 should start with a tag"),
        ("a.xls", "<html><body><table>", "nor is HTML"),
        ("a.json", '{"columns": ["text"], "data": [["a", 1]]}', "needs a list of 1 values"),
        ("a.json", '[{"text": "a"}, {"text": [{"id": 1}]}]', "holds a list of records"),
        ("a.tsv", 'n\ttext\n1\t"A\nB"\n2\t"Best" hotel\n', "row 3 has a double quote"),
        ("a.csv", "Title\nAlba,The room was very clean,4\nBrio,Rude,2\n", "has no header"),
        ("a.csv", "stars,Owner response\n4,Thank you for your kind words\n", "holds the text"),
        ("a.zip", zipped(), "unpack it first"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_refusals_name_the_cause(read, name, content, cause):
    with pytest.raises(fa.InputError, match=cause) as caught:
        read(content, name)
    assert name in str(caught.value)
    assert "\n" not in str(caught.value)


def test_a_long_text_is_read_and_the_csv_module_is_left_alone(read):
    import csv

    limit = csv.field_size_limit()
    assert len(read("text,overall\n" + "a|b " * 50_000 + "c,4\n").texts[0]) == 200_001
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize(
    "make",
    [
        lambda: "text,overall\n" + "a" * 16_000_001 + ",4\n",
        lambda: gzip.compress(b"a" * 2**20) * 4096,
        lambda: "text" + ",a" * 20_000 + "\nclean" + ",1" * 20_000,
        lambda: json.dumps([dict.fromkeys(map(str, range(20_000)), 1)]),
    ],
    ids=["cell", "line", "columns", "keys"],
)
def test_limits(read, make):
    with pytest.raises(fa.LimitError, match="past the limit"):
        read(make())
