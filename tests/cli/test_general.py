"""The commands with no --model, and the round of label, fit and evaluate."""

import csv
import io
import sys
from pathlib import Path

import pytest

import fastaspect as fa

LABELS = (
    "text,Battery,screen\n"
    "The battery is awful.,negative,\n"
    "Lovely screen.,,Positive\n"
    "The display is dim.,?,negative\n"
)


def test_aspects_are_proposed_printed_and_saved(run):
    outcome = run("rate sample.csv --save-seeds mine.toml")
    seeds = fa.read_seeds("mine.toml")
    assert f"Proposed aspects: {', '.join(seeds)}" in outcome.err
    assert {"room", "location"} <= seeds.keys() <= outcome.rows[0].keys()
    assert run("rate sample.csv --seeds mine.toml").rows == outcome.rows
    Path("mine.toml").write_text('bed = ["bed"]')
    assert "exists already" in run("rate sample.csv --save-seeds mine.toml").err
    assert list(fa.read_seeds("mine.toml")) == ["bed"]


@pytest.mark.parametrize(
    ("seeds", "count"), [("bed, front desk", 2), ("bed,", 1), ("3", 3), ("Hotels", 7)]
)
def test_seeds_are_names_a_number_or_a_set(run, seeds, count):
    [first, *_] = run("rate sample.csv --seeds", [seeds]).rows
    assert sum(name.endswith("_mentions") for name in first) == count


def test_a_file_with_a_comma_in_its_name_is_still_a_file(run):
    Path("a,b.toml").write_text('bed = ["bed"]')
    assert "bed" in run("rate sample.csv --seeds a,b.toml").rows[0]


def test_standard_input_is_read_once(run, sample, monkeypatch):
    expected = run("rate sample.csv").rows
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(sample.read_bytes())))
    assert run("rate -").rows == expected


def test_every_command_works_with_no_model(run):
    said = run("explain", ["The battery died, but the screen is gorgeous."]).rows
    ratings = {row["aspect"]: float(row["evidence_rating"]) for row in said}
    assert ratings["battery"] < 2 < 4 < ratings["screen"]
    assert "front_desk_predicted" in run("impute sample.csv").rows[0]
    errors = {row["method"]: float(row["rmse"]) for row in run("evaluate sample.csv").rows}
    assert errors["model"] < errors["overall"]
    Path("odd.csv").write_text("text,stars\nBroke at once. Awful.,5\nGreat.,5\n")
    assert [row["review_number"] for row in run("mismatches odd.csv").rows] == ["1"]
    assert run("report sample.csv -o page.html").status == 0


def test_ratings_come_on_the_scale_of_the_file(run):
    Path("ten.csv").write_text("text,rating\nSuperb battery.,10\n")
    assert float(run("rate ten.csv --seeds battery, --scale 1-10").rows[0]["battery"]) > 8


@pytest.mark.parametrize("name", ["check.csv", "check.xlsx"])
def test_label_then_fit_then_evaluate(run, name):
    pytest.importorskip("openpyxl")
    run("label sample.csv --seeds room,staff -n 30 -o check.csv")
    rows = list(csv.DictReader(io.StringIO(Path("check.csv").read_text("utf-8-sig"))))
    texts = fa.read_reviews("sample.csv").texts
    assert [row["text"] for row in rows] == [texts[int(row["review_number"]) - 1] for row in rows]
    assert len(rows) == 30
    assert {"positive", "negative", ""} <= {row["room"] for row in rows}
    Path("check.csv").unlink()
    assert run("label sample.csv --seeds room,staff -n 30 -o", name).status == 0
    assert float(run("evaluate --labels", name).rows[0]["aspect_f1"]) == 1
    for files in f"--labels {name}", f"{name} --labels", f"sample.csv --labels {name}":
        fitted = run("fit", files, "--method general -o my.npz")
        assert [row["aspect"] for row in fitted.rows] == ["room", "staff"]
        assert float(run("evaluate --model my.npz --labels", name).rows[0]["opinion_f1"]) > 0.9


def test_corrections_change_the_model(run):
    rows = "The brick is good.,pos\nThe brick is bad.,neg\nThe box is good.,\nThe box is bad.,\n"
    Path("check.csv").write_text("text,battery\n" + rows * 10)
    assert float(run("evaluate check.csv --labels").rows[0]["opinion_f1"]) == 0
    run("fit --method general --labels check.csv -o my.npz")
    assert float(run("evaluate check.csv --labels --model my.npz").rows[0]["opinion_f1"]) == 1


def test_labels_are_read_as_people_type_them(run):
    Path("check.csv").write_text(LABELS.replace(",", ";"))
    for flags in "", "--seeds battery,screen":
        assert float(run("evaluate --labels check.csv", flags).rows[0]["opinion_f1"]) == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("rate sample.csv --seeds battery", "has a comma"),
        ("rate sample.csv --seeds bed,bed", "twice"),
        ("rate sample.csv --seeds bed, --model hotels", "not allowed"),
        ("explain ok", "name the aspects"),
        ("label sample.csv --model hotels", "only the general model"),
        ("label sample.csv -n 0", "at least 1"),
        ("label sample.csv --seeds text,bed", "cannot be called 'text'"),
        ("fit --labels check.csv -o m.npz", "--method general"),
        ("fit --method general -o m.npz", "required: FILE"),
        ("fit --method general --labels check.csv -o check.csv", "is an input"),
        ("evaluate --labels typo.csv", "row 3, column 'screen' is 'Postive'"),
        ("evaluate --labels sample.csv", "no column of the labelled file holds labels"),
    ],
)
def test_mistakes_are_named(run, words, message):
    Path("check.csv").write_text(LABELS)
    Path("typo.csv").write_text(LABELS.replace("Positive", "Postive") + "Dim.,,negative\n")
    outcome = run(words)
    assert outcome.status == 2
    assert message in outcome.err
