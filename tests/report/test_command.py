"""Where `fastaspect report` writes, and what it tells the page of its files."""

import gzip
import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest

from fastaspect.cli import main, models
from fastaspect.report import page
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

    monkeypatch.setattr(page, "gather", interrupt)
    assert main(["report", "in/may.2024.csv", *SEEDS]) == 130
    assert os.listdir("in") == ["may.2024.csv"]


def test_reviews_have_their_rows_and_the_page_its_files_and_selection():
    Path("june.csv").write_text("shop,text\nB,The screen is terrible.\n")
    flags = ["--where", "shop=B", "-o", "r.html"]
    assert main(["report", "in/may.2024.csv", "june.csv", *SEEDS, *flags]) == 0
    data = data_of(Path("r.html"))
    assert (data["files"], data["selection"]) == (
        [["may.2024.csv", 0], ["june.csv", 1]],
        ["shop=B"],
    )
    store = data_of(Path("r.html"), "store")
    assert np.cumsum([store["numberSteps"], store["rowSteps"]], 1).T.tolist() == [[0, 4], [1, 2]]


@pytest.mark.parametrize("model", [SEEDS, ["--model", "hotels"]])
def test_texts_that_wait_on_disk_are_held_whole(monkeypatch, model):
    texts = ["😀 The room was lovely…\nand the screen is great.", "", "Dirty room. Awful battery."]
    Path("odd.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    monkeypatch.setattr(sys.modules[models.spooled.__module__], "_IN_MEMORY", 1)
    assert main(["report", "odd.jsonl", *model]) == 0
    assert data_of(Path("odd-report.html"), "store")["texts"] == texts


def test_the_demo_writes_its_report():
    assert main(["demo", "-o", "demo.html"]) == 0
    assert {"fix", "love", "change"} <= set(data_of(Path("demo.html"))["all"]["findings"])


@pytest.mark.parametrize(
    ("flags", "title"),
    [
        ([], "Reviews of A and B"),
        (["--where", "shop=B"], "Reviews of B"),
        (["--entity", ""], "Reviews in may.2024"),
        (["--title", "May"], "May"),
    ],
)
def test_the_heading_names_the_product_or_the_file(flags, title):
    assert main(["report", "in/may.2024.csv", *SEEDS, *flags, "-o", "r.html"]) == 0
    assert f"<title>{title}</title>" in Path("r.html").read_text("utf-8")


def test_the_command_says_that_the_page_holds_the_reviews(capsys):
    for flags in [], ["--quotations-only"]:
        assert main(["report", "in/may.2024.csv", *SEEDS, *flags, "-o", "r.html"]) == 0
        assert ("It holds the reviews" in capsys.readouterr().err) != bool(flags)
        assert (data_of(Path("r.html"), "store") is None) == bool(flags)
