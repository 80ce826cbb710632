"""The five commands of findings, and the flags that select reviews."""

import csv
import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest

import fastaspect as fa
from tests.findings.planted import FIRST_DAY, reviews
from tests.report.keyword_model import all_text_of, data_of, sentences

CASES = Path(__file__).parent.parent / "fixtures" / "findings"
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
        monkeypatch.setenv("COLUMNS", "100")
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
    assert re.match(r"Complaints\n.*flickers.* \(screen\)", shown["summary"])
    assert re.search(r"stars lost.*\n.*\nscreen", shown["summary"])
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


def report_of(run, *words):
    assert run("report -o r.html", *words).status == 0
    return data_of(Path("r.html"))


def case(name):
    return [str(CASES / f"{name}.csv")]


@pytest.mark.parametrize(("name", "count"), [("terse", 100), ("unquoted", 40)])
def test_the_worst_complaint_leads_with_whatever_quotation_there_is(run, name, count):
    data = report_of(run, case(name), "--seeds staff,room,battery,screen")
    *_, topic, _, _, quotations = data["all"]["findings"]["fix"][0]
    # A theme may lead, with its aspect second.
    _, _, aspect = data["topics"][topic]
    reviews = {said[0]: said[1] for said in data["all"]["said"]}
    assert (reviews[topic if aspect is None else aspect], len(quotations) > 0) == (count, True)


@pytest.mark.parametrize("name", ["simpson", "impossible"])
def test_a_hotel_whose_stars_never_vary_loses_none(run, name):
    rows = run("summary", case(name), "--seeds parking,wifi,staff --by entity").rows
    losers = {(row["hotel"], row["aspect"]) for row in rows if float(row["stars_lost"])}
    assert losers == ({("Budget", "parking")} if name == "impossible" else set())


@pytest.mark.parametrize("step", [1, -1])
def test_neither_product_is_blamed_for_the_complaints_that_both_have(run, step):
    header, *lines = (CASES / "shared_ab.csv").read_text().splitlines()
    Path("a.csv").write_text("\n".join([header, *lines[::step]]))
    rows = run("compare a.csv --seeds battery,screen").rows
    assert {float(row["share"]) for row in rows if row["name"] == "battery"} == {0.4}
    assert {row["differs"].lower() for row in rows} == {"false"}


def test_tick_box_answers_all_count_and_the_remainder_is_shown(run):
    outcome = run("summary", case("ticked"), "--seeds delivery,support")
    assert float(outcome.rows[0]["complaint_share"]) == 0.75
    write(
        "a.csv", ["text"], [["Awful battery."], ["The courier was horrible."], ["Awful battery!"]]
    )
    outcome = run("summary a.csv --seeds battery,screen")
    assert "33% of the complaints (1 of 3, in 1 review) fall under no aspect" in outcome.err
    assert outcome.rows[0]["other_complaints"] == "1"


@pytest.mark.parametrize("name", ["bomb_short", "bomb_num"])
def test_a_burst_counts_once_and_is_reported(run, name):
    outcome = run("summary", case(name), "--seeds staff,room")
    assert [(row["aspect"], row["complaints"]) for row in outcome.rows] == [
        ("room", "40"),
        ("staff", "1"),
    ]
    assert "150 near-identical reviews on 1 Mar 2024" in outcome.err
    first = run("changes", case(name), "--seeds staff,room").rows[0]
    assert (first["kind"], first["period"], first["reviews"]) == ("burst", "2024-03-01", "150")
    cards = sentences(report_of(run, case(name), "--seeds staff,room")["all"], "change")
    assert cards[0].startswith("150 near-identical reviews came on 1 Mar 2024")


@pytest.mark.parametrize("name", ["terse", "ticked", "bomb_short"])
def test_a_file_given_twice_is_the_same_as_once(run, name):
    once, twice = (run("summary", case(name) * times).out for times in (1, 2))
    assert once == twice != ""


def test_a_reversed_scale_is_noticed_or_stated(run):
    flags = "--seeds staff,parking,room"
    noticed, stated = (
        report_of(run, case("reversed"), flags + more) for more in ("", " --scale 5-1")
    )
    assert "staff" in sentences(noticed["all"], "fix")[0]
    assert "read as reversed" in noticed["remarks"][0]
    assert noticed["all"] == stated["all"]


def test_crashes_in_a_stores_export_are_found(run):
    rows = run("changes", case("play")).rows
    spans = {
        (row["period"], row["until"], row["direction"]) for row in rows if "crash" in row["name"]
    }
    assert spans == {("2024-02-20", "2024-03-10", "up")}
    assert "No change could be looked for" in run("changes", case("play"), ["--date", ""]).err


def test_a_change_in_the_mix_of_files_is_told_as_that(run):
    rows = run("changes", case("alba") + case("brio"), "--seeds staff,room").rows
    assert [(row["kind"], row["name"]) for row in rows] == [("mix", "file")]


@pytest.mark.parametrize("flags", [[], ["--overall", ""]])
def test_complaints_do_not_fall_as_their_writers_become_unreadable(run, flags):
    finnish = r"Henkilökunta oli erittäin epäystävällistä ja huone numero \1 oli hyvin likainen."
    text = re.sub(r"Il personale\D*(\d+).*", finnish, (CASES / "langmix.csv").read_text("utf-8"))
    Path("a.csv").write_text(text, "utf-8")
    rows = run("changes a.csv --seeds support,staff", flags).rows
    assert [(row["kind"], row["name"]) for row in rows] == [("mix", "unreadable reviews")]


def test_answers_that_say_nothing_are_no_theme(run):
    themes = [row["theme"].lower() for row in run("themes", case("survey_non_answers")).rows]
    assert not [name for name in themes if "applicable" in name or "know" in name or "idea" in name]
    assert any("crash" in name for name in themes)


def test_a_report_holds_no_patient_and_no_contact_detail_unless_asked(run):
    details = ["Testperson", "555-01", "@example.com", "4111", "ZX-1000"]
    for flags, expected in ("", []), ("--keep-details", details[1:]):
        report_of(run, case("pii"), flags)
        assert [each for each in details if each in all_text_of(Path("r.html"))] == expected


@pytest.mark.parametrize("flags", [[], ["--seeds", "crashes,login,transfers,speed,design,support"]])
def test_a_real_rise_is_found_and_named(run, data_dir, flags):
    rows = run("changes", [str(data_dir / "exports/bank-apps.csv.xz"), *flags]).rows
    # Its users mostly say that the app does not work, and seldom that it crashes.
    failures = [row for row in rows if re.search("crash|not work|reliability", row["name"])]
    own = [row for row in failures if row["bank_name"] == "Bank of Abyssinia"]
    assert any(
        r["period"] < "2024-05-15" and r["until"] > "2024-07" and r["direction"] == "up"
        for r in own
    )


def test_a_real_mix_of_variants_is_no_change_in_complaints(run, data_dir):
    rows = run("changes", [str(data_dir / "exports/smart-speaker.tsv")]).rows
    # The rating does fall within one variant for nine days, from 4.7 to 3.9.
    assert {row["name"] for row in rows} <= {"variation", "overall rating"}


@pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")
def test_real_reviews_that_were_cut_short_give_one_finding(data_dir):
    hotels = fa.read_reviews(data_dir / "tripadvisor/test.csv.xz")
    hotels = hotels[np.random.default_rng(0).permutation(len(hotels))[:4000]]
    texts = [text if row < 2000 else text[:200] for row, text in enumerate(hotels.texts)]
    rows = np.arange(4000)
    columns = {"dates": FIRST_DAY + rows // 20, "columns": {"half": rows // 2000}}
    found = fa.analyse(fa.Corpus.from_texts(texts, hotels.overall, **columns))
    assert found.changes().to_dict()["name"].tolist() == ["review length"]
    assert not found.compare("half").to_dict()["differs"].any()
