"""Each column's role, and what is read from it, with no flags. The files are model-written."""

from pathlib import Path
from random import Random

import numpy as np
import pytest

import fastaspect as fa
from fastaspect.analysis.repeats.outline import Outline
from fastaspect.corpus.access import details_of
from fastaspect.io import chunks, names
from tests.io.test_layouts import reviews, write

pytestmark = pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")

EXPORTS = Path(__file__).parent.parent / "fixtures" / "exports"
FIRST = "The app crashes whenever I open my list."


def export(*files):
    return fa.read_reviews([EXPORTS / name for name in files])


@pytest.fixture
def read(tmp_path):
    """Files of 60 reviews, each from a function that gives a review's row."""

    def read(*rows, count=60, **options):
        tables = [list(map(row, reviews(count))) for row in rows]
        paths = [write(tmp_path / f"{n}.csv", table) for n, table in enumerate(tables)]
        return fa.read_reviews(paths, **options)

    return read


@pytest.mark.parametrize(
    ("name", "stars", "version"),
    [
        ("google_play_scraper_full.csv", [1, 5, 2], "reviewCreatedVersion"),
        ("reddit_created_utc.csv", [], None),
        ("google_business_profile.json", [1, 5, 2], None),
        ("flipkart_rating_out_of_5.json", [1, 5, 2], None),
        ("play_console_utf16.csv", [1, 5, 2], "App Version Name"),
        ("apple_rss.json", [1, 5, 2], "im:version.label"),
        ("google_forms.csv", [1, 5, 2], None),
    ],
)
def test_text_stars_date_and_version(name, stars, version):
    corpus = export(name)
    assert (corpus.texts[0], str(corpus.dates[0])) == (FIRST, "2024-03-14")
    assert corpus.overall[~np.isnan(corpus.overall)][:3].tolist() == stars
    assert getattr(details_of(corpus).version, "name", None) == version


@pytest.mark.parametrize(
    ("name", "scale", "lowest"),
    [
        ("druglib.tsv", (1, 10), 3),
        ("letterboxd_half_star.csv", (0.5, 5), 0.5),
        ("zero5.csv", (0, 5), 0),
        ("nps.csv", (0, 10), 0),
    ],
)
def test_scales(name, scale, lowest):
    corpus = export(name)
    assert (corpus.scale, corpus.overall.min()) == (scale, lowest)


def test_a_zero_among_texts_of_every_kind_is_not_rated(read):
    with pytest.warns(fa.FastaspectWarning, match=r'"not rated": 40 in .* scale=\(0, 5\)'):
        corpus = read(lambda r: {"text": r.text, "rating": r.stars * (r.n % 5 > 0)}, count=200)
    assert (corpus.scale, np.isnan(corpus.overall).sum()) == ((1, 5), 40)


def test_the_scale_is_that_of_all_rows_and_files(read, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 10)
    assert read(lambda r: {"text": r.text, "rating": 1 + r.n // 6}).scale == (1, 10)
    with pytest.raises(fa.InputError, match=r"1\.csv has no rating above 5"):
        read(*(lambda r, n=n: {"text": r.text, "rating": n * r.stars} for n in (2, 1)))


def test_votes_are_not_stars(read):
    corpus = read(lambda r: {"text": r.text, "score": min(r.count, 3) + (r.n == 0) * 4})
    assert np.isnan(corpus.overall).all()


def test_a_stray_cell_is_named():
    with pytest.raises(fa.InputError, match=r"row 42, column 'rating': 'A note that slipped"):
        export("stray_rating_cell.csv")


def test_a_reversed_scale_is_turned_round():
    path = EXPORTS / "reversed.csv"
    written, corpus = fa.read_reviews(path).overall, fa.read_reviews(path, scale=(5, 1))
    assert (corpus.scale, corpus.overall.tolist()) == ((1, 5), (6 - written).tolist())
    given = fa.Corpus.from_texts(["a"], [1], aspect_ratings={"room": [2]}, scale=(5, 1))
    assert (given.overall[0], given.aspect_ratings["room"][0]) == (5, 4)


def test_answers_are_joined():
    assert export("druglib.tsv").texts[0].count("\n\n") == 2
    titled = export("title.csv").texts
    assert (titled[0], titled.count("")) == ("The battery died in a day", 0)


def test_a_title_or_a_cleaned_text_that_repeats_the_text_is_read_once(read):
    corpus = read(lambda r: {"title": r.text[:9] + "…", "text": r.text, "text2": r.text.lower()})
    assert list(corpus.texts) == [review.text for review in reviews()]


@pytest.mark.parametrize(
    ("question", "side"),
    [
        ("What could we do better?", "cons"),
        ("What didn't you like?", "cons"),
        ("Was können wir verbessern?", "cons"),
        ("What did we do well?", "pros"),
        ("Что вам понравилось?", "pros"),
        ("What did you like or dislike?", None),
        ("Is there anything you would like to add?", None),
    ],
)
def test_what_a_question_implies(read, question, side):
    assert names.side(question) == side
    first = next(reviews()).bad
    expected = f"{side.title()}: {first}" if side else first
    assert read(lambda r: {"id": r.n, question: r.bad}).texts[0] == expected
    assert read(lambda r: {"question": question, "answer": r.bad}).texts[0] == expected


@pytest.mark.parametrize(
    "header",
    [
        "a,b,c,d,e",
        "0,1,2,3,4",
        "Päivä,Arvosana,Palaute,Kirjoittaja,Vastaus",
        "Bewertungsdatum,Sterne,Bewertungstext,Kundenname,Antwort",
        "评论时间,评分,评论内容,用户名,商家回复",
    ],
)
def test_values_alone_are_enough(read, header):
    given = list(reviews())
    columns = header.split(",")
    corpus = read(
        lambda r: dict(zip(columns, (r.iso, r.stars, r.text, r.person, r.reply), strict=True))
    )
    assert list(corpus.texts) == [review.text for review in given]
    assert corpus.overall.tolist() == [review.stars for review in given]
    assert (str(corpus.dates[0]), corpus.entities) == ("2023-01-05", None)


def test_ratings_that_fit_equally_are_named_and_left(read):
    with pytest.warns(fa.FastaspectWarning, match="'Q1', 'Q2'; choose with overall="):
        corpus = read(lambda r: {"Q1": r.stars, "Q2": 6 - r.stars, "Q3": r.text})
    assert np.isnan(corpus.overall).all()
    corpus = read(lambda r: {"text": r.text, "Food rating": r.stars, "Room rating": 1 + r.n % 4})
    assert (np.isnan(corpus.overall).all(), list(corpus.aspect_ratings)) == (True, ["food", "room"])


@pytest.mark.parametrize(
    "files", ["wrongdate.csv", "yymmdd.csv", "jan.csv feb.csv", "feb.csv jan.csv"]
)
def test_dates(files):
    dates = export(*files.split()).dates
    assert set(map(str, dates.astype("datetime64[Y]"))) == {"2024"}
    assert "feb" not in files or str(dates.max()) == "2024-02-10"


def test_no_version_in_conversion():
    assert details_of(export("conversion.csv")).version is None


def test_entities_that_differ_in_case_are_one():
    assert {"Alba", "ALBA", "alba"} & set(export("case.csv").entities) == {"Alba"}


@pytest.mark.parametrize("name", ["patient_name", "Name", "plumber_name", "Agent", "Hotel guest"])
def test_people_are_no_entity_or_segment_unless_named(read, name):
    def row(review):
        return {name: ["Xo Qing", "Ulla Berg"][review.n % 2], "text": review.text}

    corpus = read(row)
    assert (corpus.entities, details_of(corpus).segments) == (None, {})
    assert read(row, entity=name).entities[0] == "Xo Qing"
    assert export("pii.csv").entities is None


def test_placeholders_are_blank(read):
    assert export("survey_non_answers.csv").texts.count("") == 36
    blanks = ["Did not answer", "[deleted]", "This guest didn't leave a comment.", "Keine Angabe"]
    kept = ["Nothing works", "No refund", "Not good", "👍"]
    corpus = read(lambda r: {"id": r.n, "text": [*blanks, *kept][r.n]}, count=8)
    assert list(corpus.texts) == [""] * 4 + kept
    assert details_of(corpus).remarks == ("4 placeholders are read as blank.",)


def test_boilerplate_is_not_read(read):
    assert export("read_more_suffix.csv").texts[:2] == ("Battery is poor",) * 2
    corpus = read(lambda r: {"text": f"✅ Trip Verified | {r.text} Collected by Example.com."})
    assert list(corpus.texts) == [review.text for review in reviews()]
    alike = read(lambda r: {"text": f"The parcel was late. Order {r.n}."})
    assert alike.texts[0] == "The parcel was late. Order 0."


def test_files_ids_and_segments(read):
    def row(r):
        segments = {"colour": ["red", "blue"][r.n % 2], "sentiment": "negative" * (r.stars < 3)}
        return {"review_id": f"r{r.n % 50}", "user": r.person, "text": r.text} | segments

    details = details_of(read(row, row))
    assert [Path(name).name for name in details.files[59:61]] == ["0.csv", "1.csv"]
    assert (len(set(details.ids)), list(details.segments)) == (50, ["colour"])
    # Running numbers start again in each file.
    numbered = read(
        lambda r: {"review_id": r.n, "text": r.good}, lambda r: {"review_id": r.n, "text": r.bad}
    )
    assert len(set(Outline.of(numbered).ids)) == 120


def test_roles_do_not_depend_on_the_order_of_rows(tmp_path):
    rows = [{"a": r.stars, "b": r.text, "c": r.iso, "Hotel": r.thing} for r in reviews(400)]
    found = []
    for _ in range(2):
        corpus = fa.read_reviews(write(tmp_path / "a.csv", rows))
        found.append(
            sorted(zip(corpus.dates, corpus.texts, corpus.overall, corpus.entities, strict=True))
        )
        Random(0).shuffle(rows)
    assert found[0] == found[1]


def test_real_exports(data_dir):
    seats = fa.read_reviews(data_dir / "exports/airline-seats.csv")
    assert (seats.scale, seats.aspect_scale) == ((1, 10), (1, 5))
    assert np.nanmin(seats.aspect_ratings["viewing_tv"]) == 1
    shuttles = fa.read_reviews(data_dir / "exports/shuttlecocks.csv.xz")
    assert np.sum(~np.isnat(shuttles.dates)) == 8053
    assert not any("READ MORE" in text for text in shuttles.texts)
