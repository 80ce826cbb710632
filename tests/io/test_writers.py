import csv
import gzip
import json
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pytest

from fastaspect import InputError, LimitError
from fastaspect.io.chunks import TypedCells
from fastaspect.io.writers import write_table

TEXTS = ["=1+1", " @SUM(A1)", "-2", "red\x1b[31m\x9b", "007", "#N/A", "two\nlines é", "\ud800"]
EXTRAS = {"parquet": "pyarrow", "xlsx": "openpyxl"}


def parts():
    for cells in (["a", None], ["b", "c"]):
        yield {
            "name": cells,
            "room": np.array([1 / 3, np.nan]),
            "count": np.array([1, 2]),
            "predicted": np.array([True, False]),
        }


def sheet_rows(path):
    return list(pytest.importorskip("openpyxl").load_workbook(path).active.iter_rows())


def records(path):
    if path.suffix == ".parquet":
        return pytest.importorskip("pyarrow.parquet").read_table(path).to_pylist()
    if path.suffix == ".xlsx":
        header, *rows = ([cell.value for cell in row] for row in sheet_rows(path))
        return [dict(zip(header, row, strict=True)) for row in rows]
    text = path.read_text(encoding="utf-8")
    return json.loads(text) if path.suffix == ".json" else list(map(json.loads, text.splitlines()))


@pytest.mark.parametrize("suffix", ["jsonl", "json", "parquet", "xlsx"])
def test_typed_formats(tmp_path, suffix):
    pytest.importorskip(EXTRAS.get(suffix, "json"))
    write_table(parts(), path := tmp_path / f"out.{suffix}")
    assert records(path)[:2] == [
        {"name": "a", "room": 0.3333, "count": 1, "predicted": True},
        {"name": None, "room": None, "count": 2, "predicted": False},
    ]
    assert [record["name"] for record in records(path)] == ["a", None, "b", "c"]


def test_csv_and_compressed_tsv(tmp_path):
    expected = (
        "name,room,count,predicted\na,0.3333,1,true\n,,2,false\nb,0.3333,1,true\nc,,2,false\n"
    )
    write_table(parts(), tmp_path / "out.CSV")
    assert (tmp_path / "out.CSV").read_bytes().decode() == expected
    write_table(parts(), packed := tmp_path / "out.tsv.gz")
    assert gzip.decompress(packed.read_bytes()).decode() == expected.replace(",", "\t")


def test_text_stays_text_in_csv(tmp_path):
    write_table([{"=name": TEXTS}], path := tmp_path / "out.csv")
    with path.open(encoding="utf-8", newline="") as file:
        cells = [row[0] for row in csv.reader(file)]
    assert cells == ["'=name", "'=1+1", "' @SUM(A1)", "-2", "red�[31m�", *TEXTS[4:7], "�"]


def test_text_stays_text_in_xlsx(tmp_path):
    pytest.importorskip("openpyxl")
    others = [10**18, datetime(2024, 5, 31, tzinfo=UTC)]
    write_table([{"=name": TEXTS + others}], path := tmp_path / "out.xlsx")
    cells = [row[0] for row in sheet_rows(path)]
    assert [cell.value for cell in cells] == [
        "=name", "=1+1", " @SUM(A1)", -2, "red�[31m�", *TEXTS[4:7], "�", str(10**18),
        "2024-05-31T00:00:00+00:00",
    ]  # fmt: skip
    assert {cell.data_type for cell in cells} == {"s", "n"}


def test_xlsx_keeps_the_types_of_typed_cells(tmp_path):
    pytest.importorskip("openpyxl")
    cells = ["12", True, Decimal("1.25"), Decimal(10**17 + 1), date(1850, 1, 1)]
    write_table([{"id": TypedCells(cells)}], path := tmp_path / "out.xlsx")
    assert [row["id"] for row in records(path)] == ["12", True, 1.25, str(10**17 + 1), "1850-01-01"]


def test_json_keeps_every_character_but_prints_no_control(tmp_path):
    write_table([{"name": TEXTS}], path := tmp_path / "out.jsonl")
    assert [record["name"] for record in records(path)] == TEXTS
    assert path.read_text(encoding="utf-8").replace("\n", "").isprintable()


def test_parquet_keeps_types_and_never_truncates_a_number(tmp_path):
    pytest.importorskip("pyarrow")
    path = tmp_path / "out.parquet"
    first = {"id": [1], "note": [None], "price": [1], "long": [2**60], "code": [1]}
    second = {"id": [None], "note": [2], "price": [2.5], "long": [0.5], "code": ["a"]}
    write_table([first, second], path)
    assert records(path) == [
        {"id": 1, "note": None, "price": 1, "long": str(2**60), "code": "1"},
        {"id": None, "note": 2, "price": 2.5, "long": "0.5", "code": "a"},
    ]


@pytest.mark.parametrize("suffix", ["csv", "csv.xz", "jsonl", "json", "parquet", "xlsx"])
def test_a_failure_midway_leaves_the_old_file(tmp_path, suffix):
    pytest.importorskip(EXTRAS.get(suffix, "json"))

    def failing():
        yield from parts()
        raise InputError("row 5 is wrong")

    (path := tmp_path / f"out.{suffix}").write_text("old")
    with pytest.raises(InputError, match="row 5"):
        write_table(failing(), path)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_xlsx_refuses_a_text_that_it_would_cut(tmp_path):
    pytest.importorskip("openpyxl")
    with pytest.raises(LimitError, match="32,767"):
        write_table([{"text": ["a" * 40_000]}], tmp_path / "out.xlsx")
