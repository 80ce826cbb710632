"""The report as a workbook."""

import numpy as np
import pytest

import fastaspect as fa
from fastaspect.cli import main
from tests.report.keyword_model import KeywordModel, corpus_of, days, inns, reviews

openpyxl = pytest.importorskip("openpyxl")


def rows_of(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_the_sheets_have_the_tables_of_findings_as_formatted_numbers(tmp_path):
    texts = {
        "Ash": reviews(200, bad_room=10) + reviews(200, bad_room=120),
        "Elm": reviews(400, bad_room=20),
    }
    corpus = corpus_of(texts, dates=np.tile(days("2024-01-01", 120, 400), 2))
    model = KeywordModel({"room": ["word"], "food": ["word"]}).fit(corpus)
    fa.write_report(model, corpus, tmp_path / "findings.XLSX")
    book = openpyxl.load_workbook((tmp_path / "findings.XLSX").open("rb"))
    assert book.sheetnames == [
        "Findings", "Aspects", "Themes", "Changes", "Aspects by month", "Aspects by name",
        "Differences", "Notes",
    ]  # fmt: skip
    assert rows_of(book["Findings"])[0]["heading"] == "Fix first"
    room = rows_of(book["Aspects"])[0]
    assert (room["aspect"], room["complaints"], room["complaint_share"]) == ("room", 150, 0.1875)
    assert {row["entity"] for row in rows_of(book["Differences"])} == {"Ash", "Elm"}
    sheet = book["Aspects"]
    assert sheet.cell(2, list(room).index("complaint_share") + 1).number_format == "0.0%"
    assert (sheet["A1"].font.bold, sheet.freeze_panes, sheet.auto_filter.ref[:3]) == (
        True,
        "A2",
        "A1:",
    )


def test_text_stays_text_and_details_are_masked(tmp_path):
    said = "=1+1 the battery is awful and drains, call 020 7946 0958 for Ottoline"
    rows = [f'Ottoline Q{n},{"=SUM(A1)" if n % 2 else "007"},"{said} {n}"' for n in range(12)]
    (tmp_path / "in.csv").write_text("\n".join(["author,shop,text", *rows]))
    flags = ["--seeds", "battery,screen", "--entity", "shop", "-o", str(tmp_path / "out.xlsx")]
    assert main(["report", str(tmp_path / "in.csv"), *flags]) == 0
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {"007", "=SUM(A1)"} <= {cell.value for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}
    text = " ".join(str(cell.value) for cell in cells)
    assert "battery is awful" in text
    assert "7946" not in text
    assert "ottoline" not in text.lower()


def test_a_workbook_needs_the_texts(tmp_path):
    with pytest.raises(fa.InputError, match="needs the texts"):
        fa.write_report(fa.GeneralRater(["room"]), inns(keep_text=False), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())
