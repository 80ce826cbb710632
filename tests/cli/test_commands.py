import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

import fastaspect as fa
from fastaspect.io import chunks
from fastaspect.models.catalogue import METHODS
from tests.report.keyword_model import data_of

RATE = "rate sample.csv --model hotels"
PRAISE = "Wonderful stay. The room was spotless and the staff were lovely."
COMPLAINT = "Terrible stay. The room was filthy and the staff were rude."


@pytest.fixture
def hotels():
    return fa.load_pretrained("hotels")


def table(rows, names):
    return np.array([[float(row[name]) for name in names] for row in rows])


def write(text, name="own.csv"):
    Path(name).write_text(text, encoding="utf-8")


def test_demo_quotes_the_sample_and_needs_no_extra(run, monkeypatch):
    for extra in "pyarrow", "openpyxl", "jinja2", "pandas":
        monkeypatch.setitem(sys.modules, extra, None)
    monkeypatch.setenv("COLUMNS", "500")
    status, out, err = run("demo")
    quotes = [line.strip(' "') for line in out.splitlines() if '"' in line]
    assert (status, err) == (0, "")
    assert len(quotes) >= 6
    texts = fa.read_reviews(Path(fa.__file__).parent / "data" / "sample-app.csv").texts
    assert all(quote in "".join(texts) for quote in quotes)
    assert "12–16 May 2025" in out.partition("What changed")[2]


def test_rate_gives_the_library_s_ratings_whatever_the_batches(run, hotels, sample, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 50)
    corpus = fa.read_reviews(sample)
    outcome, expected = run(RATE), hotels.rate_entities(corpus)
    assert outcome.err.splitlines() == [
        "sample.csv: text = text; overall = overall; entity = hotel; date = date; "
        "version = (none); scale = 1-5",
        "Read 160 reviews and skipped 0 rows",
    ]
    assert [row["hotel"] for row in outcome.rows] == expected.entities
    columns = expected.to_dict()
    np.testing.assert_allclose(
        table(outcome.rows, columns), np.transpose(list(columns.values())), atol=1e-4
    )
    rows = run(RATE, "--by review").rows
    assert [int(row["review_number"]) for row in rows] == list(range(1, len(corpus) + 1))
    np.testing.assert_allclose(table(rows, hotels.aspects_), hotels.predict(corpus), atol=1e-4)


def test_rate_is_by_review_without_entities_and_carries_columns(run):
    write("Id,text,room\n007,The bed was comfortable.,412\n008,,17\n")
    rows = run("rate own.csv --model hotels --keep id --keep room").rows
    assert [(row["Id"], row["room_input"]) for row in rows] == [("007", "412"), ("008", "17")]
    assert [int(row["room_mentions"]) > 0 for row in rows] == [True, False]


def test_rate_by_periods_and_columns(run, hotels):
    write(
        f"hotel,Date,city,text\nB,25/12/2024,Oslo,{PRAISE}\nA,,Rome,Fine\n"
        f"B,01/02/2024,Oslo,{COMPLAINT}\nA,02/02/2024,Rome,Fine\n"
    )
    rows = run("rate own.csv --model hotels --by entity --by quarter").rows
    keys = [(row["hotel"], row["quarter"]) for row in rows]
    assert keys == [("B", "2024-Q1"), ("B", "2024-Q4"), ("A", "2024-Q1"), ("A", "")]
    assert float(rows[0]["room"]) < float(rows[1]["room"])
    rows = run("rate own.csv --model hotels --by month").rows
    assert [(row["month"], row["reviews"]) for row in rows[:2]] == [
        ("2024-02", "2"), ("2024-12", "1"),
    ]  # fmt: skip
    rows = run("rate own.csv --model hotels --by City").rows
    assert [row["city"] for row in rows] == ["Oslo", "Rome"]


def test_texts_that_the_model_cannot_read_get_a_warning(run):
    write("text\n" + "Номер был чистый.\n" * 30)
    assert "30 of 30 reviews" in run("rate own.csv --model hotels").err
    write("text\n" + "We went there in June.\n" * 30)
    assert "hardly any review mentions" in run("rate own.csv --model hotels").err


def test_other_scales_than_the_model_s(run):
    write(f"text,overall\n{PRAISE},4\n")
    [five] = run("rate own.csv --model hotels").rows
    write(f"text,overall\n{PRAISE},0.5\n")
    [other] = run("rate own.csv --model hotels --scale -1-1 --aspect-scale 0-100").rows
    assert float(other["room"]) == pytest.approx((float(five["room"]) - 1) * 25, abs=0.01)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_fits_and_rates(run, method):
    fitted = run("fit sample.csv --seeds hotels --max-iter 3 -o m.npz --method", method)
    assert [row["aspect"] for row in fitted.rows] == list(fa.read_seeds("hotels"))
    model = fa.load("m.npz")
    assert (model._method, model.n_jobs, model.progress) == (method, None, False)
    assert len(run("rate sample.csv --model m.npz").rows) == 6


def test_fit_takes_aspects_from_columns_and_remembers_the_scales(run, sample):
    rows = run("fit sample.csv -o m.npz --scale 0-5 --aspect-scale 1-5 --random-state 3").rows
    model = fa.load("m.npz")
    assert (type(model).__name__, model.random_state) == ("ClauseRater", 3)
    assert model.aspects_ == list(fa.read_reviews(sample).aspect_ratings)
    assert "room" in rows[1]["top_words"].split(", ")
    write("text,overall\nAwful room,0\n")
    assert "warning" not in run("rate own.csv --model m.npz").err
    rows = run("fit sample.csv -o m.npz --aspect staff=front_desk --aspect room").rows
    assert [row["aspect"] for row in rows] == ["staff", "room"]
    assert len(run("fit sample.csv -o m.npz --method rabi --seeds 3").rows) == 3


@pytest.mark.parametrize("method", ["overall-bias", "overall"])
def test_fit_with_a_bias_whether_or_not_the_method_has_one(run, method):
    write("text,overall\nFine,3\n")
    write('room = ["room"]', "seeds.toml")
    assert run("fit own.csv --seeds seeds.toml --bias room=-0.5 -o m.npz --method", method).rows
    assert run("rate own.csv --model m.npz").rows[0]["room"] == "3.5"


def test_evaluate_sets_the_baselines_beside_the_model(run, hotels, sample):
    outcome, corpus = run("evaluate sample.csv --model hotels"), fa.read_reviews(sample)
    errors = {row["method"]: float(row["rmse"]) for row in outcome.rows}
    assert list(errors) == ["model", "overall", "overall-bias", "lookup"]
    assert errors["model"] == pytest.approx(-hotels.score(corpus), abs=1e-4)
    assert errors["lookup"] == pytest.approx(-fa.Lookup().fit(corpus).score(corpus), abs=1e-4)
    assert "favours them" in outcome.err


def test_evaluate_with_a_training_file(run):
    write("text,overall,room\na,4,2\nb,4,2\n", "train.csv")
    write("text,overall,room\na,4,5\n")
    outcome = run("evaluate own.csv --train train.csv --model hotels")
    assert [row["room"] for row in outcome.rows[1:]] == ["1.0", "3.0", "3.0"]
    assert "favours them" not in outcome.err


def test_explain(run):
    text = "Great location, but the staff were rude."
    outcome = run("explain --model hotels", [text])
    rows = {row["aspect"]: row for row in outcome.rows}
    assert "Great location" in rows["location"]["evidence"]
    assert float(rows["location"]["rating"]) > float(rows["front_desk"]["rating"])
    assert "business" in outcome.err
    assert run("explain --model hotels --stars 1", [text]).out != outcome.out


def test_impute_keeps_what_was_given_and_marks_the_rest(run):
    write(f"note,text,overall,Rooms\n=x,{PRAISE},5,2\n,{PRAISE},5,NA\n")
    given, filled = run("impute own.csv --model hotels").rows
    assert list(given)[:4] == ["note", "text", "overall", "Rooms"]
    assert (given["note"], given["Rooms"], given["Rooms_predicted"]) == ("'=x", "2.0", "false")
    assert (filled["Rooms_predicted"], filled["value_predicted"]) == ("true", "true")
    assert float(filled["Rooms"]) > 4


def test_mismatches(run, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 2)
    reviews = [(PRAISE, 5), (PRAISE, 2), ("", 1), ("zzz", 1), (COMPLAINT, 5), (COMPLAINT, "")]
    write("text,stars\n" + "".join(f"{text},{stars}\n" for text, stars in reviews))
    rows = run("mismatches own.csv --model hotels").rows
    assert [(row["review_number"], row["text"]) for row in rows] == [
        ("5", COMPLAINT),
        ("2", PRAISE),
    ]
    outcome = run("mismatches own.csv --model hotels --gap 5")
    assert outcome.out == "review_number,overall,overall_from_text,gap,text\n"


def test_mismatches_with_a_model_that_predicts_no_overall_rating(run):
    assert run("fit sample.csv --method rabi --seeds hotels -o m.npz").rows
    write(f"text,stars\n{COMPLAINT},5\n{COMPLAINT},1\n")
    assert [row["review_number"] for row in run("mismatches own.csv --model m.npz").rows] == ["1"]


def test_phrases_ignore_the_ratings(run):
    write("hotel,text,overall\nA,,9\nB,The room was not clean.,10\n")
    out = run("phrases own.csv").out
    assert out == "review_number,hotel,head,modifier,negated\n2,B,room,clean,true\n"


def test_seeds_make_a_file_that_fit_takes(run):
    assert run("seeds sample.csv --aspects 3 -o seeds.toml").status == 0
    assert len(run("fit sample.csv --seeds seeds.toml -o m.npz").rows) == 3
    write('room = ["bed"]\nstaff = ["staff"]', "few.toml")
    more = tomllib.loads(run("seeds sample.csv --seeds few.toml").out)
    assert more["room"][0] == "bed"
    assert len(more["room"]) > 1


def test_report_has_a_trend_unless_the_dates_are_unclear(run):
    assert run("report sample.csv --model hotels --title Spring -o r.html").status == 0
    assert data_of(Path("r.html"))["all"]["trend"]["labels"] == ["2024", "2025"]
    assert "Spring" in Path("r.html").read_text(encoding="utf-8")
    write(f"hotel,date,text\nA,01/02/2024,{PRAISE}\n")
    outcome = run("report own.csv --model hotels -o r.html")
    assert outcome.status == 0
    assert "the dates are left out" in outcome.err
    assert run("report own.csv --model hotels --date date -o r.html").status == 2


@pytest.mark.parametrize("columns", [40, 80, 200])
def test_a_terminal_gets_an_aligned_table_that_fits(run, monkeypatch, columns):
    write(f'hotel,text\n北京饭店,{PRAISE}\n"Red\x1b[31m\nInn",\n')
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", str(columns))
    _, out, err = run("rate own.csv --model hotels")
    lines = out.replace("北京饭店", "12345678").splitlines()
    assert max(map(len, lines)) <= columns
    assert all(line.isprintable() for line in lines)
    rated, expected = (next(line for line in lines if name in line) for name in ("1234", "Inn"))
    assert rated.index(".") == expected.index(".")
    assert "business" in out
    assert "_mentions" not in out
    assert "brackets" in err


@pytest.mark.parametrize(
    ("name", "flags"),
    [("airline-seats.csv", "--scale 1-10 --aspect-scale 1-5"), ("employers.csv.xz", "")],
)
def test_real_exports_beat_lookup_on_held_out_rows(run, data_dir, name, flags):
    import csv
    import lzma

    opener = lzma.open if name.endswith("xz") else open
    with opener(data_dir / "exports" / name, "rt", encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    for part, held_out in ("train.csv", False), ("test.csv", True):
        with open(part, "w", encoding="utf-8", newline="") as file:
            chosen = (row for number, row in enumerate(rows) if (number % 5 == 0) == held_out)
            csv.writer(file).writerows([header, *chosen])
    assert run("fit train.csv -o m.npz", flags).rows
    model, *_, lookup = run("evaluate test.csv --train train.csv --model m.npz").rows
    assert float(model["rmse"]) < float(lookup["rmse"])
