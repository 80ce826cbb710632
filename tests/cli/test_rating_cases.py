"""Files on which ratings or their intervals could mislead. All texts here are model-written."""

import csv
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import fastaspect as fa
from fastaspect.metrics import entity_means, rmse
from tests import support

GERMAN = [
    "Das Zimmer war schmutzig und laut. Das Personal war unfreundlich. Nie wieder.",
    "Eine Katastrophe. Die Lage ist schlecht und der Service miserabel.",
    "Wunderbares Hotel, blitzsauberes Bad und sehr günstig.",
    "Ein Traum. Die Lage ist hervorragend und der Service ausgezeichnet.",
]
# The general model reads German, but not this.
FINNISH = [
    "Huone oli likainen ja meluisa. Henkilökunta oli epäystävällistä. Ei enää koskaan.",
    "Täysi katastrofi. Sijainti on huono ja palvelu surkeaa.",
    "Ihana majoitus, putipuhdas kylpyhuone ja erittäin edullinen.",
    "Unelmien paikka. Sijainti on erinomainen ja palvelu loistavaa.",
]
FILIPINO = [
    "Marumi at mabaho ang kwarto.",
    "Napakabagal ng serbisyo sa hotel na ito.",
    "",
    "Malinis ang kwarto, mabait ang staff.",
    "Maganda ang lokasyon at mabilis ang service.",
    "",
]


def write(name, **columns):
    with open(name, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])


def table(outcome, suffix=""):
    aspects = support.sample().aspect_ratings
    return np.array([[float(row[name + suffix]) for name in aspects] for row in outcome.rows])


def truth():
    return entity_means(support.sample(), list(support.sample().aspect_ratings))


def warnings_of(outcome):
    assert outcome.status == 0, outcome.err
    return [line for line in outcome.err.splitlines() if "warning" in line]


@pytest.mark.parametrize("method", [None, "general", "clause", "rabi"])
def test_an_aspect_that_all_praise_is_rated_above_one_that_all_fault(run, method):
    text = "The screen is excellent. The battery is terrible."
    write("flat.csv", product=["X"] * 300, text=[text] * 300, stars=[2, 3, 4] * 100)
    if method:
        assert not warnings_of(run("fit flat.csv --seeds screen,battery -o m.npz --method", method))
    [row] = run("rate flat.csv", "--model m.npz" if method else "--seeds screen,battery").rows
    assert float(row["screen"]) >= float(row["battery"]) + 1


def test_entities_stay_near_their_reviews(run):
    assert run("fit sample.csv --seeds hotels -o m.npz").status == 0
    ratings, model = table(run("rate sample.csv --model m.npz")), fa.load("m.npz")
    plain = entity_means(support.sample(), model.aspects_, model.predict(support.sample()))
    assert 1 < ratings.min() < ratings.max() < 5
    assert rmse(ratings, truth()) <= rmse(plain, truth())


@pytest.mark.parametrize("model", ["--model hotels", "--seeds hotels"])
def test_a_period_does_not_move_with_its_number_of_reviews(run, model):
    four = support.sample()[:4]
    dates = ["2024-01-15"] * 4 + ["2024-02-15"] * 100
    write("months.csv", date=dates, text=list(four.texts) * 26, stars=list(four.overall) * 26)
    outcome = run("rate months.csv --by month", model)
    np.testing.assert_allclose(*table(outcome), atol=1e-3)
    few, many = table(outcome, "_upper") - table(outcome, "_lower")
    assert (many < few).all()


@pytest.mark.parametrize(
    ("model", "texts"),
    [
        *product(["--model hotels", "--seeds hotels"], [FINNISH * 45, FILIPINO, [""] * 100]),
        ("--model hotels", GERMAN * 45),
    ],
)
def test_unread_text_gets_a_warning_and_an_interval_as_wide_as_the_scale(run, model, texts):
    write("unread.csv", hotel=["A"] * len(texts), text=texts)
    outcome = run("rate unread.csv --text text", model)
    [warning] = [line for line in warnings_of(outcome) if " reviews " in line]
    assert f"{len(texts)} of {len(texts)} reviews" in warning
    assert (table(outcome, "_lower") == 1).all()
    assert (table(outcome, "_upper") == 5).all()


@pytest.mark.parametrize(
    "command",
    [
        "rate --by review --model hotels",
        "impute --model hotels",
        "evaluate --model hotels",
        "mismatches --model hotels",
        "report --model hotels -o page.html",
        "summary --seeds hotels",
        "summary --model hotels",
        "themes --seeds hotels",
        "opinions --seeds hotels",
        "compare --seeds hotels --by room",
        "changes --seeds hotels",
        "label --seeds hotels -o check.csv",
        "fit --method general --seeds hotels -o m.npz",
    ],
)
def test_every_command_warns_once_with_the_count_over_all_files(run, command):
    for name, texts in {"fi.csv": FINNISH * 3, "en.csv": support.sample().texts[:8]}.items():
        stars = [1, 2, 4, 5] * (len(texts) // 4)
        dates = [f"2024-0{1 + row // 4}-15" for row in range(len(texts))]
        write(name, hotel=[name] * len(texts), date=dates, text=texts, overall=stars, room=stars)
    [warning] = warnings_of(run(command, "fi.csv en.csv"))
    assert "12 of 20 reviews" in warning


@pytest.mark.parametrize("method", ["clause", "general"])
def test_a_fit_on_five_star_reviews_warns_and_its_intervals_hold(run, method):
    with open("sample.csv", encoding="utf-8", newline="") as file:
        best = [row for row in csv.DictReader(file) if row["overall"] == "5"]
    write("best.csv", **{name: [row[name] for row in best] for name in best[0]})
    fitting = run("fit best.csv --seeds hotels -o m.npz --method", method)
    assert any("hardly vary" in warning for warning in warnings_of(fitting))
    outcome = run("rate sample.csv --model m.npz")
    holds = (table(outcome, "_lower") <= truth()) & (truth() <= table(outcome, "_upper"))
    assert holds.mean() >= 0.85


@pytest.mark.parametrize("method", ["clause", "general"])
def test_stars_do_not_harm_a_model_that_was_fitted_without_them(run, method):
    no_stars = ["--overall", ""]
    assert run("fit sample.csv --seeds hotels -o m.npz --method", method, no_stars).status == 0
    given, hidden = (table(run("rate sample.csv --model m.npz", flags)) for flags in ([], no_stars))
    # The model has seen these very ratings. test_ratings.py asks for a gain on unseen reviews.
    assert rmse(given, truth()) <= rmse(hidden, truth()) + 0.03


def test_a_fit_that_can_learn_nothing_is_refused(run):
    write("id.csv", text=FILIPINO * 20)
    outcome = run("fit id.csv --language id --seeds kamar,lokasi -o m.npz")
    assert outcome.status == 2
    assert "no overall or aspect ratings, and its text is not in English" in outcome.err
    assert not Path("m.npz").exists()


def test_one_product_is_one_row(run):
    write("one.csv", text=support.sample().texts[:30])
    [row] = run("rate one.csv --model hotels --by entity").rows
    assert row["reviews"] == "30"
    assert len(run("rate one.csv --model hotels").rows) == 30
