"""The report as a reader meets it, in headless Chromium."""

import os
import shutil
from pathlib import Path

import pytest

import fastaspect as fa
from fastaspect.models.baselines import Overall
from tests.report.chromium import Chromium
from tests.report.keyword_model import INN_PERIODS, inns, written

FITS = "document.documentElement.scrollWidth <= innerWidth"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program or os.name != "posix":
        pytest.skip("Chromium is not on PATH")
    chromium = Chromium(program, tmp_path_factory.mktemp("profile"))
    yield chromium
    chromium.close()


@pytest.fixture
def page(browser):
    yield browser
    assert browser.problems() == []
    text = browser.run("document.body.innerText")
    assert not {"NaN", "undefined", "null", "false", "Infinity"} & set(text.split())


def heading(column):
    return f"thead th:nth-child({column}) button"


def test_a_cell_has_its_rating_range_mentions_and_a_sign(page, tmp_path):
    page.open(written(tmp_path, inns()))
    assert page.texts("tbody tr:first-child .well-above > *") == [
        "5.0▲▲ well above average ",
        "4.5–5.0",
        "2 mentions",
    ]
    assert page.texts("tbody .unmentioned small")[-1] == "not mentioned"
    assert page.texts("#words li") == ["room", "food"]
    assert len(page.seen("Network.requestWillBeSent")) == 1


def test_sorting_from_the_keyboard_puts_the_unmentioned_last(page, tmp_path):
    page.open(written(tmp_path, inns()))
    assert page.texts("tbody th") == ["Ash", "Cédar", "Birch"]
    page.press(heading(5))
    assert page.texts("tbody th") == ["Birch", "Ash", "Cédar"]
    page.press(heading(5))
    assert page.texts("tbody th") == ["Ash", "Birch", "Cédar"]
    assert page.texts("[aria-sort=ascending]") == ["Food"]


def test_search_ignores_case_and_accents(page, tmp_path):
    page.open(written(tmp_path, inns()))
    page.search("CED")
    assert page.texts("tbody th") == ["Cédar"]
    page.search("elm")
    assert (page.texts("tbody th"), page.texts("#shown")) == ([], ["No name matches the search."])


def test_choosing_a_name_shows_its_quotations_and_trend(page, tmp_path):
    path = written(tmp_path, inns(), periods=INN_PERIODS)
    page.open(path)
    assert page.texts(".details circle")[0] == "2024-Q4: 5.0 from 1 review"
    page.press("a[href='#row-2']")
    assert page.run("document.activeElement.querySelector('h2').textContent") == "Birch"
    assert page.texts("article mark") == ["good food", "bad room"]
    assert page.texts("article blockquote p")[0] == "We had a bad room and good food."
    assert "None of these reviews has a date." in page.texts(".details .note")
    page.open(path, fragment="#row-3")
    assert page.texts(".details h2") == ["Cédar"]


def test_a_long_review_opens_and_a_shortened_one_says_so(page, tmp_path):
    texts = ["😀 so " * 100 + "good room", "on " * 9000 + "bad food" + " on" * 9000]
    page.open(written(tmp_path, fa.Corpus.from_texts(texts)))
    assert page.texts("article blockquote p")[0].startswith("… ")
    page.press("article button")
    assert page.texts("article blockquote p")[0] == texts[0]
    assert ["shortened" in text for text in page.texts("article footer")] == [False, True]


@pytest.mark.parametrize(
    "markup",
    ["</script><script>document.title=1</script>", "<!--<script>", "<img src=x>&amp;$data\"'"],
)
def test_markup_shows_as_text(page, tmp_path, markup):
    review = f"{markup} good {markup}"
    corpus = fa.Corpus.from_texts([review] * 2, [4, 5], [markup] * 2)
    options = {"periods": [markup, markup + "2"], "title": markup + "</title>"}
    page.open(written(tmp_path, corpus, [markup], **options))
    assert page.run("document.title") == page.texts("h1")[0] == options["title"]
    for selector in "tbody th", heading(4), ".details h2", "article footer bdi + bdi", "#words li":
        assert page.texts(selector)[0].removesuffix("2") == markup
    assert page.texts("article blockquote p") == [review]
    assert page.run("[document.scripts.length, document.images.length]") == [2, 0]


def test_controls_and_reordering_characters_are_replaced(page, tmp_path):
    odd, shown = "a\0\x1b\u202e\u2066\udc80b", "a" + "\ufffd" * 5 + "b"
    corpus = fa.Corpus.from_texts([f"{odd} good room"], entities=[odd])
    page.open(written(tmp_path, corpus, title=odd))
    assert page.texts("h1, tbody th, article blockquote p") == [shown, shown, f"{shown} good room"]


def test_the_policy_blocks_any_other_style(browser, tmp_path):
    browser.open(written(tmp_path, inns()))
    browser.run("document.body.setAttribute('style', 'display: none')")
    assert browser.run("getComputedStyle(document.body).display") == "block"


def test_two_thousand_entities_come_a_page_at_a_time(page, tmp_path):
    corpus = fa.Corpus.from_texts(["good room"] * 2000, entities=range(2000))
    page.open(written(tmp_path, corpus))
    assert page.run("document.querySelectorAll('*').length") < 1000
    assert page.run("all.hidden") is False
    page.press("#next")
    assert page.texts("#shown") == ["Showing 16–30 of 2,000"]
    page.search("199")
    assert page.texts("#shown") == ["Showing 1–12 of 12"]
    page.search("19")
    page.press("#all")
    assert len(page.texts("tbody tr")) == sum("19" in str(name) for name in range(2000))


def test_a_huge_table_cannot_be_shown_at_once(page, tmp_path):
    corpus = fa.Corpus.from_texts([""] * 600, entities=range(600))
    page.open(written(tmp_path, corpus, [f"part{number}" for number in range(50)]))
    assert page.run("all.hidden") is True


@pytest.mark.parametrize("aspects", [1, 8, 50])
def test_it_fits_a_phone_and_a_sheet_of_paper(page, tmp_path, aspects):
    names = ["room", *(f"a_long_aspect_name_{number}" for number in range(1, aspects))]
    corpus = inns(entities=["x" * 200, "Ash", "Birch", "Cedar", "Cedar"])
    path = written(tmp_path, corpus, names, periods=INN_PERIODS, title="y" * 99)
    table_fits = "ratings.getBoundingClientRect().right <= innerWidth"
    page.open(path, width=360, fragment="#row-1")
    assert page.run(f"{FITS} && {table_fits}")
    page.open(path, width=690)
    page.call("Emulation.setEmulatedMedia", media="print")
    page.settle()
    fits = page.run(f"{FITS} && {table_fits}")
    page.call("Emulation.setEmulatedMedia", media="")
    assert fits


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        ({}, "gave no aspect ratings"),
        ({"aspect_ratings": {"room": [5] * 5, "food": [1] * 5}}, "gave themselves"),
        ({"aspect_ratings": {"room": [5] * 5}}, "below overall (estimated)"),
        ({"overall": None}, "no overall ratings"),
        ({"entities": None}, "groups the reviews"),
        ({"aspect_scale": (0, 100)}, "converted to the scale of 0 to 100"),
        ({"aspect_scale": (-1, 1)}, "converted to the scale of -1 to 1"),
    ],
)
def test_the_bias_figure_says_what_it_shows(page, tmp_path, changes, says):
    page.open(written(tmp_path, inns(**changes), periods=INN_PERIODS))
    assert says in page.texts("#bias")[0]


def test_a_short_table_is_printed_with_the_details_of_every_row(page, tmp_path):
    page.open(written(tmp_path, inns()))
    page.run("addEventListener('beforeprint', () => window.onPaper = printed.textContent)")
    page.call("Page.printToPDF")
    assert "We had a bad room and good food." in page.run("onPaper")
    assert page.texts("#printed") == [""]


def test_the_bundled_sample_with_the_bundled_model(page, tmp_path):
    corpus = fa.read_reviews(Path(fa.__file__).parent / "data" / "sample.csv", entity="hotel")
    page.open(written(tmp_path, corpus, model=fa.load_pretrained("hotels")))
    page.search("crumbleton")
    page.press("tbody a")
    strengths = page.texts(".details .halves > :first-child > article b")
    weaknesses = page.texts(".details .halves > :last-child > article b")
    assert strengths == ["Location"]
    assert "Cleanliness" in weaknesses
    quoted = page.texts("article blockquote p")
    assert len(quoted) == 8
    assert set(quoted) <= set(corpus.texts)


def test_a_model_that_ignores_the_text(page, tmp_path):
    model = Overall({"room": [], "food": []}).fit(inns())
    page.open(written(tmp_path, inns(), model=model, periods=INN_PERIODS))
    assert "do not draw on the text" in page.texts("#table-note")[0]
    assert page.texts("blockquote, tbody small, #words:not([hidden])") == []
    assert len(page.texts("tbody .well-above")) == 2
