"""The report as a reader meets it, in headless Chromium and Firefox."""

import re

import numpy as np
import pytest

import fastaspect as fa
from fastaspect.models.baselines import Overall
from tests.report.keyword_model import corpus_of, days, inns, many_languages, reviews, written

NAMES = "#ratings tbody th"
RATINGS = "#measures :last-child"
FITS = "document.documentElement.scrollWidth <= innerWidth"
ASPECTS = ["room", "food", "cleanliness", "housekeeping", "neighbourhood", "communication"]


@pytest.fixture(scope="module")
def hotels(tmp_path_factory):
    """Forty hotels. Those on the last page have odd names, and the very last has one review."""
    texts = {f"Hotel {n}": reviews(40, good_room=20, bad_room=10, good_food=20) for n in range(36)}
    texts["Łódź Plaza"] = reviews(30, bad_room=28, good_food=20)
    texts["St. Mary’s Inn"] = reviews(29, good_room=28, bad_food=20)
    texts["B&B #1 + 100%"] = reviews(28, good_room=10)
    texts["Lone Star"] = reviews(1, good_room=1)
    return written(tmp_path_factory.mktemp("hotels"), corpus_of(texts), ASPECTS)


@pytest.fixture(scope="module")
def banks(tmp_path_factory):
    """Old is steady for eight years. New joins for the last eight months, and worsens in July."""
    new = reviews(1155, bad_room=115, bad_food=920) + reviews(385, bad_room=190, bad_food=307)
    dates = np.r_[days("2017-01-01", 2800, 1600), days("2024-01-01", 243, 1540)]
    corpus = corpus_of({"Old": reviews(1600, bad_room=160, bad_food=160), "New": new}, dates=dates)
    return written(tmp_path_factory.mktemp("banks"), corpus)


def heading(column):
    return f"#ratings thead th:nth-child({column}) button"


def test_every_finding_bar_and_cell_leads_to_its_reviews(page, tmp_path):
    page.open(written(tmp_path, inns()))
    assert page.texts("#findings .fix h3")[0] == "Room"
    for control in ".fix .finding > button", ".aspect .bar.complaint", "#ratings .cell":
        page.press(control)
        assert page.run("evidence.open")
        quoted = page.texts("#evidence mark")
        assert quoted
        assert all("really bad" in text for text in quoted)
        assert re.search(r"Review \d+", page.texts("#evidence footer")[0])
        page.press("#evidence button", "Escape")
        page.until("!location.hash")
        assert page.run(f"document.activeElement.matches({control!r})")
    assert page.run("performance.getEntriesByType('resource').length") == 0


def test_a_trend_has_periods_of_its_own_with_intervals_and_its_change(page, banks):
    page.open(banks, fragment="#name=New")
    assert len(page.texts("#details .values tbody tr")) >= 8
    assert len(page.texts("#details .interval")) == len(page.texts("#details figure")) > 1
    assert re.search(
        r"room rose to 49% .* since \d Jul 2024", page.texts("#details .changes li")[0]
    )
    assert page.texts("#details figure:has(.change) b")[0] == "Room"


def test_a_trend_can_be_read_by_keyboard_touch_and_on_paper(page, banks):
    page.open(banks, fragment="#name=New")
    labels = page.texts("#details .values tbody th")
    page.press("#details .plot", "ArrowLeft")
    assert page.texts("#details .readout")[0].startswith(f"{labels[-2]}: ")
    page.tap("#details .plot", 0.1)
    label, value = re.match(r"(.*): (\S+) \(", page.texts("#details .readout")[0]).groups()
    assert label == labels[0]
    assert re.search(rf"{label} +\d+ +{value}", page.printed())


def test_the_line_for_all_reviews_does_not_jump_when_an_entity_joins(page, banks):
    page.open(banks)
    column = page.texts("#trends .values thead th").index("Food") + 1
    cells = page.texts(f"#trends .values td:nth-child({column})")
    assert np.ptp([float(cell.partition("%")[0]) for cell in cells]) <= 4


def test_a_search_and_enter_show_and_print_that_hotel_alone(page, hotels):
    page.open(hotels, fragment="#name=Hotel%2012")
    page.search("hotel 3")
    assert page.texts("#details h2") == []
    page.press("#search")
    assert page.texts("#details h2") == ["Hotel 3"]
    assert page.printed().count("40 reviews · rated") == 1
    page.search("plaza")
    text = page.printed()
    assert "30 reviews · rated" in text
    assert "40 reviews · rated" not in text


def test_a_link_goes_by_name_and_outlasts_a_rebuild(page, hotels, tmp_path):
    page.open(hotels)
    page.search("b&b")
    page.press(f"{NAMES} a")
    link = page.run("location.hash")
    rebuilt = corpus_of(
        {"B&B #1 + 100%": reviews(3, good_room=3), "Other": reviews(9, good_room=3)}
    )
    page.open(written(tmp_path, rebuilt), fragment=link)
    assert page.texts("#details h2") == ["B&B #1 + 100%"]


def test_back_to_the_table_keeps_the_choice_and_shows_its_page(page, hotels):
    page.open(hotels, fragment="#name=Lone%20Star")
    assert page.in_sight("#details")
    page.press(".back")
    assert page.texts("#shown") == ["Showing 31–40 of 40"]
    assert page.texts(".chosen th") == page.texts("#details h2") == ["Lone Star"]
    assert page.run("[location.hash, document.activeElement.textContent]") == [
        "#name=Lone%20Star",
        "Lone Star",
    ]
    assert page.in_sight(".chosen")
    page.press(".chosen a")
    assert page.run("document.activeElement.id") == "details"


@pytest.mark.parametrize("fragment", ["#row-2", "#name=Gone%"])
def test_a_link_that_matches_nothing_says_so(page, hotels, fragment):
    page.open(hotels, fragment=fragment)
    assert "matches no name" in page.texts("#lost")[0]
    assert page.in_sight("#lost:not([hidden])")
    assert page.texts("#details h2") == []


def test_strengths_and_weaknesses_name_their_yardstick_and_have_quotations(page, hotels):
    page.open(hotels, fragment="#name=%C5%81%C3%B3d%C5%BA%20Plaza")
    said = page.texts("#details :is(.worse, .better) .sentence")
    assert "93% of 30 reviews complain about room, against 24% elsewhere." in said
    assert all(re.search("elsewhere|the average of", sentence) for sentence in said)
    assert len(page.texts(".finding")) == len(page.texts(".finding mark"))


def test_thin_rows_are_marked_sort_last_and_can_be_left_out(page, hotels):
    page.open(hotels)
    page.press(RATINGS)
    page.press(heading(4))
    assert page.texts(NAMES)[:2] == ["St. Mary’s Inn", "B&B #1 + 100%"]
    page.press("#all")
    assert page.texts(NAMES)[-1:] == page.texts(".thin th") == ["Lone Star"]
    assert (page.texts(".thin .few"), page.texts(".thin .sign")) == ([" too few"], [])
    page.search("10", "#least")
    assert page.texts("#shown") == ["Showing 1–39 of 39"]


def test_search_ignores_case_accents_and_kinds_of_apostrophe(page, hotels):
    page.open(hotels)
    for typed, name in [
        ("Mary's", "St. Mary’s Inn"),
        ("st marys", "St. Mary’s Inn"),
        ("lodz", "Łódź Plaza"),
        ("lonestar", "Lone Star"),
        ("b and b", "B&B #1 + 100%"),
    ]:
        page.search(typed)
        assert page.texts(NAMES) == [name]
    page.search("elm")
    assert (page.texts(NAMES), page.texts("#shown")) == ([], ["No name matches."])


def test_headings_stay_whole_on_a4(page, hotels):
    page.open(hotels)
    assert re.search(" +".join(aspect.capitalize() for aspect in ASPECTS), page.printed())


def test_column_headings_repeat_on_each_sheet(page, hotels):
    page.open(hotels)
    page.press("#all")
    sheets = [sheet for sheet in page.printed().split("\f") if re.search(r"Hotel \d+ +40 ", sheet)]
    assert len(sheets) > 1
    assert all(re.search("Room +Food +Cleanliness", sheet) for sheet in sheets)


def test_column_headings_stay_in_sight(page, hotels):
    page.open(hotels)
    page.press("#all")
    page.run("ratings.rows[25].scrollIntoView()")
    assert page.box("#ratings")["top"] < -500
    assert page.in_sight(heading(4))


def test_the_keyboard_keeps_its_focus_on_the_last_page(page, hotels):
    page.open(hotels)
    for _ in range(3):
        page.press("#next")
        assert page.run("document.activeElement.id") == "next"
    assert page.texts("#shown") == ["Showing 31–40 of 40"]


def test_line_breaks_stay_and_a_long_review_opens(page, tmp_path):
    text = "😀 so " * 60 + "on.\nPros: quiet\nWe had a really bad room there."
    page.open(written(tmp_path, fa.Corpus.from_texts([text])))
    page.press(".bar.complaint")
    assert page.texts("#evidence blockquote p")[0].startswith("… ")
    page.press("#evidence blockquote button")
    assert page.run("evidence.querySelector('blockquote p').innerText") == text


def test_markup_and_controls_show_as_text(page, tmp_path):
    markup = "</script><script>x=1</script><!--<img src=x>&amp;$data\"'</noscript>"
    odd, shown = "a\0\x1b\u202e\u2066\udc80b", "a" + "\ufffd" * 5 + "b"
    texts = {
        name: [f"{odd} bad {markup}. {text}" for text in reviews(12)] for name in (markup, odd)
    }
    options = {"periods": [markup, markup + "2"] * 12, "title": markup + "</title>"}
    page.open(written(tmp_path, corpus_of(texts), [markup], **options))
    assert page.run("document.title") == page.texts("h1")[0] == options["title"]
    assert page.texts(NAMES) == [markup, shown]
    for selector in heading(4), ".aspect .name b", ".values tbody th", ".words dd":
        assert page.texts(selector)[0] == markup
    page.press(".bar.complaint")
    assert page.texts("#evidence mark")[0] == f"{shown} bad {markup}."
    assert page.run("[document.scripts.length, document.images.length]") == [3, 0]
    page.run("document.body.setAttribute('style', 'display: none')")
    assert page.run("getComputedStyle(document.body).display") == "block"


def test_it_fits_a_phone(page, tmp_path):
    names = ["room", *(f"a_long_aspect_name_{number}" for number in range(1, 50))]
    texts = {"x" * 200: reviews(60, bad_room=50), "فندق": reviews(60, good_room=50)}
    corpus = corpus_of(texts, dates=np.tile(days("2024-01-01", 90, 60), 2))
    path = written(tmp_path, corpus, names, title="y" * 99)
    # Firefox makes no window narrower than 500 pixels.
    page.open(path, width=360, fragment=f"#name={'x' * 60}…{'x' * 59}")
    assert page.texts("#details h2")
    assert page.run(FITS)


def test_a_model_that_ignores_the_text(page, tmp_path):
    texts = {"Ash": reviews(60), "Birch": reviews(60, bad_room=60), "Elm": reviews(60, bad_food=60)}
    corpus = corpus_of(texts, dates=np.tile(days("2024-01-01", 60, 60), 3))
    model = Overall({"room": [], "food": []}).fit(corpus)
    page.open(written(tmp_path, corpus, model=model), fragment="#name=Ash")
    assert "do not draw on the text" in page.texts("#table-note")[0]
    assert page.texts("blockquote, .bar, .words") == []
    assert (
        page.texts("#details .sentence")[0]
        == "The rating for room is 5.0, above the average of 4.0."
    )
    assert len(page.texts("#details figure")) == len(page.texts(".bias figure")) + 1 == 3


@pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")
def test_reviews_that_cannot_be_read(page, tmp_path):
    corpus = fa.Corpus.from_texts(["", " "], entities=["Ash", "Birch"])
    page.open(written(tmp_path, corpus, model=fa.GeneralRater(["room"])), fragment="#name=Ash")
    assert page.texts("#notices")[0].startswith("No review could be read")


@pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")
def test_reviews_that_are_set_aside_are_counted_at_the_top(page, tmp_path):
    page.open(written(tmp_path, many_languages(), model=fa.GeneralRater(["room"])))
    assert re.match(
        r"13 of the 25 .*: 12 in Finnish and 1 with no text\.", page.texts(".notice")[0]
    )
    assert page.in_sight(".notice")
    assert "5 in French, 4 in Chinese and 3 in English" in page.texts("#about")[0]
    page.press(".bar.complaint")
    assert page.texts("#evidence :lang(zh) > mark")[0] == "房间非常脏。"
