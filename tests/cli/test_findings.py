"""The five commands of findings, and the flags that select reviews."""

import csv
import json
import sys
from pathlib import Path

import numpy as np
import pytest

import fastaspect as fa
from tests.findings.planted import FIRST_DAY, reviews

SEEDS = "--seeds battery,screen,keyboard"


def write(name, header, rows):
    with open(name, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


@pytest.fixture
def laptops():
    """The battery fails on one day, and the screen in one product."""
    day, brand = np.repeat(np.arange(10), 60), np.array(["=Acme", "Bolt\x1b[2J"] * 300)
    chances = {
        "battery": np.where(day == 4, 0.7, 0.05),
        "screen": np.where(brand == "=Acme", 0.4, 0),
    }
    corpus = reviews(600, chances, costs={"battery": 1, "screen": 2})
    columns = corpus.texts, corpus.overall.round(), brand, FIRST_DAY + day, (day + 1) // 5
    write("a.csv", ["text", "stars", "product", "date", "App Version"], zip(*columns, strict=True))


@pytest.fixture
def on_terminal(run, monkeypatch):
    def shown(*words):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        return run(*words)

    return shown


@pytest.mark.usefixtures("laptops")
@pytest.mark.parametrize("command", ["opinions", "summary", "themes", "changes", "compare"])
def test_a_command_writes_the_table_of_its_method(run, command):
    assert run(command, "a.csv -o out.json", SEEDS).status == 0
    written = json.loads(Path("out.json").read_text())
    found = fa.analyse(fa.read_reviews("a.csv"), seeds=["battery", "screen", "keyboard"])
    assert written
    for name, column in getattr(found, command)().to_dict().items():
        cells = [row["product" if name == "entity" else name] for row in written]
        if column.dtype.kind == "f":
            np.testing.assert_allclose(np.array(cells, float), column, atol=1e-4)
        else:
            assert cells == column.tolist()


@pytest.mark.usefixtures("laptops")
def test_a_terminal_gets_a_digest(on_terminal):
    shown = {
        c: on_terminal(c, "a.csv", SEEDS).out for c in ("summary", "changes", "compare", "themes")
    }
    assert shown["summary"].splitlines()[2].startswith("screen")
    assert "stars lost" in shown["summary"]
    assert "Complaints\n" in shown["summary"]
    assert "flickers" in shown["summary"]
    assert len(shown["summary"].splitlines()) < 40
    assert "complaints on battery up at 2024-03-05" in shown["changes"]
    assert "Bolt" in shown["compare"]
    assert "keyboard" not in shown["compare"]
    assert "Praise\n" in shown["themes"]
    assert not any("\x1b" in text for text in shown.values())


@pytest.mark.usefixtures("laptops")
def test_labels_stay_text_in_a_spreadsheet(run):
    assert run("compare a.csv", SEEDS).rows[0]["product"] == "'=Acme"


@pytest.mark.usefixtures("laptops")
def test_versions_stand_in_for_dates(run):
    assert "--by 'App Version'" in run("changes a.csv", SEEDS).err
    for flags in ["--date", ""], ["--by", "app_version"]:
        assert {row["period"] for row in run("changes a.csv", SEEDS, flags).rows} == {"1"}


@pytest.mark.usefixtures("laptops")
def test_refusals_name_the_columns_to_group_by(run):
    assert (
        "--by can be 'product', 'date', 'App Version'"
        in run("compare a.csv", SEEDS, ["--entity", ""]).err
    )
    write("b.csv", ["text", "shop"], [["Bad screen.", shop] for shop in "aabb"])
    assert "name the dates with --date" in run("changes b.csv", SEEDS).err
    assert "holds the date" in run("summary b.csv --by week", SEEDS).err
    assert "no column 'colour'" in run("summary b.csv --by colour", SEEDS).err


def test_opinions_join_to_the_reviews_of_the_file(run):
    texts = ["Awful screen.", "Lovely screen.", "", "Awful battery, but a lovely keyboard."]
    write("b.csv", ["text", "id"], zip(texts, "abcd", strict=True))
    rows = run("opinions b.csv --keep id --where id=b --where id=D", SEEDS).rows
    assert [(row["id"], row["review"], row["review_number"]) for row in rows] == [
        ("b", "1", "2"), ("d", "3", "4"), ("d", "3", "4"),
    ]  # fmt: skip


def test_repeats_are_reported(run):
    write("b.csv", ["text"], [["The screen is awful, and I have told them so three times."]] * 3)
    outcome = run("summary b.csv", SEEDS)
    assert "rest on 1 review, without 2 repeated" in outcome.err
    assert outcome.rows[0]["complaints"] == "1"


@pytest.mark.usefixtures("laptops")
@pytest.mark.parametrize("command", ["summary", "rate"])
def test_selecting_and_grouping_by_day_and_week(run, command):
    def groups(name, flags):
        rows = run(command, "a.csv --seeds battery, --by", name, flags).rows
        return [(row[name], int(row["reviews"])) for row in rows]

    assert groups("week", "--until 2024-03-04") == [("2024-W09", 180), ("2024-W10", 60)]
    assert groups("day", "--since 2024-03-10 --where product==acme") == [("2024-03-10", 30)]
    assert groups("month", "--since 2024 --until 2024-03") == [("2024-03", 600)]
    write("a.csv", ["text", "date", "day"], [["Bad battery.", "2024-03-01", "Friday"]])
    assert groups("day", "") == [("Friday", 1)]


@pytest.mark.usefixtures("laptops")
@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--where product=Zed", "none of the 600 reviews has product = 'Zed'"),
        ("--where product", "write --where as COLUMN=VALUE"),
        ("--since 01/02/2024", "write a date as 2024-05-31"),
        ("--since 2025", "none of the 600 reviews has a date from 2025-01-01"),
    ],
)
def test_a_bad_selection_is_refused(run, flags, cause):
    outcome = run("summary a.csv", SEEDS, flags)
    assert outcome.status == 2
    assert cause in outcome.err
