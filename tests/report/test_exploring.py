"""Searching, filtering, comparing, editing and taking away, on a desktop and on a phone."""

import csv
import io
import re
import tomllib
from urllib.parse import quote
from xml.etree import ElementTree

import numpy as np
import pytest

import fastaspect as fa
from fastaspect.cli import main
from fastaspect.report import contents
from tests.report.keyword_model import corpus_of, data_of, days, inns, reviews, written

PHONE = 390
FITS = "document.documentElement.scrollWidth <= innerWidth"
SAID = {
    "The app keeps crashing on me.": lambda row: row % 5 == 0 or (row >= 450 and row % 5 < 3),
    "The price is far too expensive.": lambda row: row % 7 == 0,
    "Customer support never replies.": lambda row: row % 11 == 0,
    "The design is beautiful.": lambda row: row % 3 == 0,
    "=2+2 Crème brûlée; I use it daily.": lambda row: row % 50 == 1,
}


@pytest.fixture(scope="module")
def apps(tmp_path_factory):
    """600 reviews of three apps, with their themes and report. Version 2.0 crashes."""
    folder, dates = tmp_path_factory.mktemp("apps"), days("2024-01-01", 200, 600)
    with (folder / "apps.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["app", "date", "stars", "version", "country", "review"])
        for row in range(600):
            said = [text for text, has in SAID.items() if has(row)]
            stars = 5 - 3 * ("crashing" in str(said)) - ("expensive" in str(said))
            facts = ["Alder", "Bed & Breakfast", "US Airways", "Alder"][row % 4], dates[row], stars
            rest = "2.0" if row >= 450 else "1.9", ["Peru", "Chile", "Peru"][row // 2 % 3]
            writer.writerow([*facts, *rest, " ".join([*said, f"Day {row}."])])
    flags = ["--seeds", "stability,price,support,design", "--network", "fast"]
    flags += ["--save-themes", str(folder / "themes.toml"), "-o", str(folder / "report.html")]
    assert main(["report", str(folder / "apps.csv"), *flags]) == 0
    return folder


@pytest.fixture(params=[1280, PHONE], ids=["desktop", "phone"])
def reader(request, page, apps):
    """On a desktop it `uses` a control by keyboard, and on a phone by touch."""
    page.open(apps / "report.html", request.param)
    page.uses = page.tap if request.param == PHONE else page.press
    page.ticks = page.tap if request.param == PHONE else lambda box: page.press(box, " ")
    yield page
    assert page.run(FITS)


def table_of(content, separator=","):
    text = content if isinstance(content, str) else content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text), delimiter=separator))


def command(apps, name, *flags, themes="themes.toml"):
    flags = [*flags, "--themes", str(apps / themes), "-o", str(apps / "out.csv")]
    assert main([name, str(apps / "apps.csv"), *flags]) == 0
    return table_of((apps / "out.csv").read_bytes())


def tool(label, name=""):
    return f'[aria-label^="{label}: {name}"]'


def theme_about(apps, aspect):
    topics = data_of(apps / "report.html")["topics"][8:]
    return next(name for name, sign, own, *_ in topics if (sign, own) == (-1, aspect))


def test_a_search_counts_marks_and_names_its_themes(reader, apps):
    reader.search("CRASH", "#words")
    assert reader.texts("#found")[0].startswith("180 of 600 reviews match (30%)")
    assert set(reader.texts("#results .match")) == {"crash"}
    assert reader.texts("#results .chip bdi") == [theme_about(apps, 0)]
    for typed, count in ("creme brulee", 12), ('"keeps crashing" expensive', 26), ("rash", 0):
        reader.search(typed, "#words")
        assert reader.texts("#found")[0].startswith(f"{count} of 600")
    reader.uses(".clear")
    assert reader.texts("#found") == ["This page holds the 600 reviews that the findings rest on."]


def test_filters_move_the_bars_trends_and_table_and_not_the_findings(reader):
    findings, periods = reader.texts(".finding .sentence"), reader.texts("#trends .values tbody th")
    assert reader.texts("#ratings .sign, .unfiltered:not([hidden])") == []
    reader.uses('.menu[data-name="dates"] summary')
    reader.uses('.menu[data-name="dates"] button:nth-of-type(2)')
    reader.uses('.menu[data-name="stars"] summary')
    reader.ticks('.menu[data-name="stars"] [value="stars=2"]')
    assert "Only: stars 2 · from 19 Jun 2024." in reader.texts("#found")[0]
    count = int(reader.texts("#found")[0].split()[0])
    assert reader.texts("#aspects .bar.complaint b")[0] == str(count)
    assert sum(map(int, reader.texts("#ratings tbody td:nth-child(2) button"))) == count
    assert reader.texts("#trends .values tbody th")[0].startswith("19 Jun 2024")
    assert reader.texts(".finding .sentence") == findings
    assert "whole file" in reader.texts(".unfiltered:not([hidden])")[0]
    reader.back()
    reader.back()
    assert reader.texts("#trends .values tbody th") == periods


@pytest.mark.parametrize(
    ("address", "flags"),
    [
        ("where=stars=2&where=stars=4", "--where stars=2 --where stars=4"),
        ("where=name=Alder&since=2024-03-15", "--where app=Alder --since 2024-03-15"),
        (
            "where=version=1.9&where=country=chile&until=2024-04-01",
            "--where version=1.9 --where country=chile --until 2024-04-01",
        ),
    ],
)
def test_filtered_counts_are_those_of_the_commands(page, apps, address, flags):
    page.open(apps / "report.html", fragment=f"#{address}")
    shown = table_of(page.downloaded(tool("CSV", "Praise"))[1])
    assert {r["Aspect"].lower(): (r["Complaints"], r["Praise"], r["Reviews"]) for r in shown} == {
        row["aspect"]: (row["complaints"], row["praise"], row["reviews"])
        for row in command(apps, "summary", *flags.split())
        if row["complaints"] != "0" or row["praise"] != "0"
    }
    themes = {
        row["Theme"]: row["Reviews"] for row in table_of(page.downloaded(tool("CSV", "Themes"))[1])
    }
    listed = command(apps, "themes", *flags.split())
    assert themes == {row["theme"]: row["reviews"] for row in listed if row["new"] == "false"}


def test_every_number_opens_all_of_its_reviews(reader):
    for control in "#aspects .bar.complaint", "#aspects .chip", "#ratings .cell", "#ratings .count":
        count = re.findall(r"\d+", reader.texts(control)[0].partition(" complain")[0])[-1]
        reader.uses(control)
        assert reader.texts(".extent")[0].split()[0] == count
        while reader.texts("#evidence .more:not([hidden])"):
            reader.uses("#evidence .more")
        assert len(set(reader.texts("#evidence blockquote footer"))) == int(count)
        reader.uses("#evidence header button")
        reader.until("!location.hash && !evidence.open")


def test_a_point_on_a_chart_opens_its_period(reader):
    if reader.uses == reader.tap:
        reader.tap("#trends .plot", 0.97)
    reader.uses("#trends .readout" if reader.uses == reader.tap else "#trends .plot")
    count = re.search(r"(\d+) reviews$", reader.texts("#trends .readout")[0])[1]
    assert re.match(rf"{count} reviews\. Only: .* to 18 Jul 2024\.", reader.texts(".extent")[0])


def test_a_fall_lists_the_reviews_since_and_a_low_share_its_complaints(page, tmp_path):
    ash = (
        reviews(150, bad_room=15)
        + reviews(150, bad_room=100)
        + reviews(300, bad_room=12, good_room=200)
    )
    texts = {"Ash": ash, "Elm": reviews(600, bad_room=400)}
    page.open(written(tmp_path, corpus_of(texts, dates=np.tile(days("2024-01-01", 200, 600), 2))))
    page.press(".change .finding > button")
    share, count = re.search(r"to (\S+) of (\d+) reviews", page.texts(".stated")[0]).groups()
    hits = int(
        re.match(
            rf"(\d+) of {count} reviews complain about room\. Only: Ash", page.texts(".extent")[0]
        )[1]
    )
    assert hits / int(count) == pytest.approx(float(share[:-1]) / 100, abs=0.005)
    page.press("#evidence .rest :last-child")
    assert re.match(rf"{127 - hits} of {600 - int(count)} .* not ", page.texts(".extent")[0])
    page.open(tmp_path / "report.html", fragment="#name=Ash")
    assert "complain about room" in page.texts("#details .better .sentence")[0]
    page.press("#details .better .finding > button")
    assert page.texts(".extent")[0].startswith("127 of 600 reviews complain about room.")


def test_back_closes_a_panel_and_a_reload_restores_it(reader):
    reader.search("expensive", "#words")
    reader.uses("#aspects .bar.complaint")
    extent = reader.texts(".extent")
    assert "with “expensive”" in extent[0]
    reader.reload()
    assert reader.run("[evidence.open, words.value]") == [True, "expensive"]
    assert reader.texts(".extent") == extent
    reader.back()
    assert reader.run("[evidence.open, location.hash]") == [False, "#q=expensive"]


@pytest.mark.parametrize(
    "fragment",
    ["open=theme:gone", "finding=fix-9", "finding=constructor-1", "open=reviews&of=Gone"],
)
def test_a_link_to_a_panel_that_is_gone_says_so(page, apps, fragment):
    page.open(apps / "report.html", fragment=f"#{fragment}&since=soon&page=-3&sort=x&least=x")
    assert "does not have" in page.texts("#evidence")[0]
    page.key("Escape")
    assert page.texts("#shown") == ["Showing 1–3 of 3"]


def test_a_panel_outlasts_a_double_click_and_a_selection_that_ends_outside(page, apps):
    page.open(apps / "report.html")
    page.click("#aspects .bar.complaint", 0.3, count=2)
    assert page.run("evidence.open")
    x, y = page.point("#evidence blockquote p", 0.2)
    page.drag((x, y), (50, y))
    assert page.run("evidence.open")
    page.drag((20, 400), (20, 400))
    assert not page.run("evidence.open")


def test_ticked_names_are_compared(reader, apps):
    for typed in "usairways", "bed and breakfast":
        reader.search(typed)
        reader.ticks("#ratings .tick input")
    assert reader.texts("#compared thead th") == ["US Airways", "Bed & Breakfast"]
    rows = {row["Measure"]: row for row in table_of(reader.downloaded(tool("CSV", "Compared"))[1])}
    for row in command(apps, "summary", "--by", "entity"):
        if row["app"] != "Alder" and row["complaints"] != "0":
            shown = rows[f"{row['aspect'].capitalize()}: complaint share"][row["app"]]
            assert float(shown) == pytest.approx(float(row["complaint_share"]), abs=1e-4)


def test_sorting_allows_for_few_reviews_and_the_reader_sets_the_least(page, tmp_path):
    counts = {"0 of 12": (12, 0), "0 of 200": (200, 0), "1 of 300": (300, 1), "0 of 40": (40, 0)}
    counts |= {f"{n} of 100": (100, n) for n in (8, 12, 16, 20)}
    texts = {name: reviews(size, bad_room=bad) for name, (size, bad) in counts.items()}
    page.open(written(tmp_path, corpus_of(texts)), fragment="#sort=Room&order=up")
    assert page.texts("#ratings tbody th")[:4] == ["0 of 200", "1 of 300", "0 of 40", "0 of 12"]
    page.search("50", "#least")
    assert page.texts("#ratings tbody th")[:3] == ["0 of 200", "1 of 300", "8 of 100"]


def test_tables_copy_and_download_as_clean_numbers_and_text_stays_text(reader):
    reader.uses(tool("Copy", "Side by side"))
    copied = table_of(reader.pasted(), "\t")
    name, content = reader.downloaded(tool("CSV", "Side by side"))
    assert (name, table_of(content)) == ("side-by-side.csv", copied)
    assert all(re.fullmatch(r"[\d.]+", cell) for row in copied for cell in list(row.values())[1:])
    assert {row["Name"]: row["Reviews"] for row in copied}["Alder"] == "300"
    reader.search("brulee", "#words")
    reader.uses(".read-all")
    texts = [row["Review"] for row in table_of(reader.downloaded(tool("CSV", "Reviews"))[1])]
    assert len(texts) == 12
    assert "'=2+2 Crème brûlée; I use it daily. Day 1." in texts


@pytest.mark.parametrize(
    ("chart", "words"),
    [("Praise", ["Complaints", "Stability"]), ("Overall", ["90% interval", "Jan 2024"])],
)
def test_a_chart_downloads_with_its_title_and_legend(page, apps, chart, words):
    page.open(apps / "report.html", fragment="#where=country=Peru")
    _, svg = page.downloaded(tool("SVG", chart))
    texts = [node.text for node in ElementTree.fromstring(svg).iterfind(".//{*}text")]
    assert texts[0].startswith(chart)
    assert {*words, "Only: country Peru."} <= set(texts)
    name, png = page.downloaded(tool("PNG", chart))
    assert (name[-4:], png[:4], int.from_bytes(png[16:20])) == (".png", b"\x89PNG", 1900)
    assert len(png) > 15_000


def test_a_change_is_labelled_with_its_date_and_version(page, apps):
    page.open(apps / "report.html")
    assert re.fullmatch(
        r"\(1\) \d+ (May|Jun) 2024, version 2\.0", page.texts("#trends .change-label")[0]
    )


def test_print_has_the_open_panel_or_one_name_or_all_the_themes(page, apps):
    page.open(apps / "report.html", fragment="#open=complaint:price")
    text = page.printed()
    assert ("Fix first" in text, text.count("far too expensive")) == (False, 50)
    page.open(apps / "report.html", fragment="#name=Alder")
    text = page.printed()
    assert ("300 reviews · rated" in text, "Side by side" in text) == (True, False)
    page.open(apps / "report.html")
    page.run("aspects.querySelectorAll('.chips li').forEach(chip => chip.className = 'beyond')")
    assert page.box("#aspects .chip")["width"] == 0
    assert (
        theme_about(apps, 2)
        in page.printed().partition("Praise and complaints")[2].partition("Over time")[0]
    )


def test_edited_themes_count_alike_in_the_page_and_in_the_next_run(reader, apps):
    crashes, price, support = (theme_about(apps, aspect) for aspect in range(3))

    def edit(theme, control):
        reader.run(f"location.hash += '&open=theme:{quote(theme)}'")
        reader.until("evidence.open")
        reader.uses(".editor summary")
        if control == ".rename":
            reader.search('Too "dear"', ".editor input")
        if control == ".merge":
            reader.run("evidence.querySelector('select').value = 'Too \"dear\"'")
        reader.uses(f".editor {control}")

    reader.run("location.hash = 'at=aspects'")
    edit(price, ".rename")
    edit(support, ".merge")
    edit(crashes, ".hide")
    reader.reload()
    shown = {
        row["Theme"]: row["Reviews"]
        for row in table_of(reader.downloaded(tool("CSV", "Themes"))[1])
    }
    assert shown['Too "dear"'] == str(sum(row % 7 == 0 or row % 11 == 0 for row in range(600)))
    assert not {crashes, price, support} & set(shown)
    name, content = reader.downloaded(".edits .save")
    assert (name, tomllib.loads(content.decode())["network"]) == ("themes.toml", "fast")
    (apps / "edited.toml").write_bytes(content)
    listed = command(apps, "themes", themes="edited.toml")
    assert {row["theme"]: row["reviews"] for row in listed if row["new"] == "false"} == shown
    reader.uses(".edits .undo")
    assert crashes in reader.texts("#aspects .chip bdi")


def test_the_first_chart_is_three_keys_away(page, apps):
    page.open(apps / "report.html")
    for key in "Tab", "Enter", "Tab":
        page.key(key)
    assert page.run("document.activeElement.className") == "plot"


def test_controls_are_large_enough_for_a_finger(page, apps):
    page.open(apps / "report.html", PHONE)
    controls = "button.chip, button.bar, .tool, .menu summary, .tick, .finding > .link"
    heights = page.run(f"[...document.querySelectorAll({controls!r})].map(e => e.offsetHeight)")
    assert min(filter(None, heights)) >= 44


def test_a_sample_says_so_and_marks_what_it_estimates(page, tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "_DATA_BYTES", 7_000)
    path = written(tmp_path, corpus_of({"Ash": reviews(3000, bad_room=600, bad_food=1500)}))
    page.open(path)
    assert "an even sample of" in page.texts("#found")[0]
    assert page.texts("#aspects .bar.complaint b") == ["1,500", "600"]
    page.open(path, fragment="#q=room&open=complaint:room")
    assert 450 < int(page.texts("#aspects .bar.complaint b")[0].removeprefix("≈")) < 750
    assert page.texts(".extent")[0].startswith("In the sample, ")


def test_a_page_of_quotations_alone_offers_no_more(page, tmp_path):
    page.open(written(tmp_path, inns(), quotations_only=True), fragment="#q=room")
    assert page.texts("#words, button.bar, button.cell, .unfiltered:not([hidden])") == []
    page.press(".fix .finding > button")
    assert "only the findings’ quotations" in page.texts("#evidence")[0]
    assert page.texts("#evidence mark")


@pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")
def test_one_repeat_is_in_the_singular(page, tmp_path):
    long = "The room was dirty and the staff were rude to us on every single day of our long stay."
    page.open(
        written(tmp_path, fa.Corpus.from_texts([long, long]), model=fa.GeneralRater(["room"]))
    )
    assert page.texts("#totals dt") == ["review read", "repeat left out"]
