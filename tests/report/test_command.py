"""Where `fastaspect report` writes, and what it tells the page of its files."""

import gzip
import json
import os
import sys
from pathlib import Path

import pytest

from fastaspect.cli import main, models
from fastaspect.report import contents
from tests.report.keyword_model import data_of

REVIEWS = "shop,text\nA,Lovely screen.\n\nB,The battery is awful.\n"
SEEDS = ["--seeds", "battery,screen"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkdir("in")
    Path("in/may.2024.csv").write_text(REVIEWS)


def test_it_is_written_beside_the_input_and_over_nothing():
    Path("in/may.2024.csv.gz").write_bytes(gzip.compress(REVIEWS.encode()))
    Path("in/may.2024-report.html").write_text("mine")
    for name in "in/may.2024.csv", "in/may.2024.csv.gz":
        assert main(["report", name, *SEEDS]) == 0
    assert Path("in/may.2024-report.html").read_text() == "mine"
    assert data_of(Path("in/may.2024-report-2.html"))["files"] == [["may.2024.csv", 0]]
    assert data_of(Path("in/may.2024-report-3.html"))["files"] == [["may.2024.csv.gz", 0]]


def test_standard_input_is_reported_on_in_the_current_folder(monkeypatch):
    with open("in/may.2024.csv") as file:
        monkeypatch.setattr("sys.stdin", file)
        assert main(["report", "-", *SEEDS]) == 0
    assert data_of(Path("report.html"))["given"][-1] == 2


def test_an_interrupted_report_leaves_no_file(monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(contents, "gather", interrupt)
    assert main(["report", "in/may.2024.csv", *SEEDS]) == 130
    assert os.listdir("in") == ["may.2024.csv"]


def test_quotations_have_their_rows_and_the_page_its_files_and_selection():
    Path("june.csv").write_text("shop,text\nB,The screen is terrible.\n")
    flags = ["--where", "shop=B", "-o", "r.html"]
    assert main(["report", "in/may.2024.csv", "june.csv", *SEEDS, *flags]) == 0
    data = data_of(Path("r.html"))
    assert (data["files"], data["selection"]) == (
        [["may.2024.csv", 0], ["june.csv", 1]],
        ["shop=B"],
    )
    assert sorted(row[1:3] for row in data["quotations"]) == [[0, 4], [1, 2]]


@pytest.mark.parametrize("model", [SEEDS, ["--model", "hotels"]])
def test_texts_that_wait_on_disk_are_quoted_whole(monkeypatch, model):
    texts = ["😀 The room was lovely…\nand the screen is great.", "", "Dirty room. Awful battery."]
    Path("odd.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    monkeypatch.setattr(sys.modules[models.spooled.__module__], "_IN_MEMORY", 1)
    assert main(["report", "odd.jsonl", *model]) == 0
    quoted = {row[1]: "".join(row[7:10]) for row in data_of(Path("odd-report.html"))["quotations"]}
    assert quoted == {0: texts[0], 2: texts[2]}


def test_the_demo_writes_its_report():
    assert main(["demo", "-o", "demo.html"]) == 0
    assert list(data_of(Path("demo.html"))["all"]["findings"]) == ["fix", "love", "change"]
