"""The themes file, `themes(by=)` and search. All sentences here are model-written."""

import tomllib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastaspect as fa
from fastaspect.topics.cover import cover
from fastaspect.topics.saved import SavedThemes, read_themes
from fastaspect.topics.themes import Theme
from tests.findings.planted import rows_of
from tests.report.keyword_model import all_text_of
from tests.topics.reviews import texts_of

SLOW, DEAR, TWICE = "It is terribly slow.", "It is too expensive.", "They charged me twice."
MONTH = texts_of({DEAR: 9, SLOW: 6, "Please add a dark mode.": 4})


def analyse(texts, **options):
    return fa.analyse(fa.Corpus.from_texts(texts), **options)


def members(found):
    """Each theme's sentences."""
    named = {}
    for row in rows_of(found.opinions()):
        named.setdefault(row["theme"], set()).add(row["text"])
    return {name: texts for name, texts in named.items() if texts & {SLOW, DEAR, TWICE} and name}


@pytest.fixture(scope="module")
def first():
    return analyse(MONTH, seeds=["price", "speed"])


@pytest.fixture
def edited(first, tmp_path):
    """Analyses again, after each theme is passed through a function of it and its sentences."""

    def again(edit, texts=MONTH, more=""):
        saved, path, said = first._saved_themes(), tmp_path / "themes.toml", members(first)
        themes = [edit(theme, said.get(theme.name, set())) for theme in saved.themes]
        path.write_text(saved._replace(themes=list(filter(None, themes))).text() + more)
        return analyse(texts, themes=path)

    return again


def test_a_longer_file_keeps_the_themes_and_shows_what_is_new(first, edited, tmp_path):
    longer = MONTH + texts_of({TWICE: 30})
    later = edited(lambda theme, _: theme, longer)
    assert (later.aspects, later.network) == (first.aspects, first.network)
    before, after = rows_of(first.opinions()), rows_of(later.opinions())
    assert [row for row in before if row["theme"]] == [
        row for row in after if row["theme"] in first.themes().to_dict()["theme"] and row in before
    ]
    new = [row["theme"] for row in rows_of(later.themes(), new=True, sentiment="complaint")]
    assert [members(later)[name] for name in new] == [{TWICE}]
    assert not first.themes().to_dict()["new"].any()

    later.save_themes(path := tmp_path / "later.toml")
    turns = {theme.name: theme.turn for theme in read_themes(path).themes}
    assert (turns[new[0]], min(turns.values())) == (2, 1)
    assert rows_of(analyse(longer, themes=path).opinions()) == after


def test_a_review_alone_has_the_themes_that_it_has_among_others(first, edited):
    [alone] = rows_of(edited(lambda theme, _: theme, [MONTH[0]]).opinions(), text=DEAR)
    assert alone == rows_of(first.opinions(), text=DEAR)[0]
    assert alone["theme"]


def test_a_renamed_theme_keeps_its_members(edited):
    found = edited(
        lambda theme, said: theme._replace(name="Q3 priority") if DEAR in said else theme
    )
    assert members(found)["Q3 priority"] == {DEAR}


def test_themes_of_one_name_are_merged(edited):
    found = edited(lambda theme, said: theme._replace(name="Trouble") if said else theme)
    assert members(found) == {"Trouble": {DEAR, SLOW}}
    assert rows_of(found.themes(), theme="Trouble")[0]["reviews"] == 15


def test_an_ignored_theme_stays_away_and_a_deleted_one_comes_back_as_new(edited, tmp_path):
    ignored = edited(lambda theme, said: theme._replace(ignored=DEAR in said))
    assert list(members(ignored).values()) == [{SLOW}]
    ignored.save_themes(tmp_path / "again.toml")
    assert "ignore = true" in (tmp_path / "again.toml").read_text().split("[aspects]")[1]
    deleted = edited(lambda theme, said: None if DEAR in said else theme)
    assert [members(deleted)[row["theme"]] for row in rows_of(deleted.themes(), new=True)] == [
        {DEAR}
    ]


def test_a_name_is_enough_to_add_a_theme(edited):
    found = edited(lambda t, _: t, [*MONTH, TWICE], '[[theme]]\nname = "billed twice"\n')
    [row] = rows_of(found.themes(), theme="billed twice")
    assert (row["sentiment"], row["reviews"], row["new"]) == ("complaint", 1, False)


def test_words_always_or_never_count(edited):
    def edit(theme, said):
        return (
            theme._replace(name="mine", always=("Zipper",), never=("too",))
            if DEAR in said
            else theme
        )

    found = edited(edit, [*MONTH, "Both zippers broke.", "It is very expensive."])
    said = {row["text"] for row in rows_of(found.opinions(), theme="mine")}
    assert said == {"Both zippers broke.", "It is very expensive."}


def test_the_file_keeps_its_network_unless_another_is_named(tmp_path):
    analyse(MONTH, network="fast").save_themes(path := tmp_path / "themes.toml")
    assert tomllib.loads(path.read_text())["network"] == "fast"
    assert analyse(MONTH, themes=path).network == "fast"
    found = analyse(MONTH, themes=path, network="accurate", seeds=["cost"])
    assert (found.network, found.aspects) == ("accurate", ["cost"])


def test_a_report_keeps_the_saved_themes(tmp_path):
    (tmp_path / "t.toml").write_text(f'[[theme]]\nname = "Q3 priority"\nexamples = ["{DEAR}"]')
    model, corpus = fa.GeneralRater(["speed"]), fa.Corpus.from_texts(MONTH)
    fa.write_report(model, corpus, tmp_path / "report.html", themes=tmp_path / "t.toml")
    assert "Q3 priority" in all_text_of(tmp_path / "report.html")


PHRASES = st.text(min_size=1).filter(lambda text: text == text.strip() and text)


@given(PHRASES, st.lists(PHRASES, min_size=1, max_size=3, unique=True), st.booleans())
def test_any_text_survives_the_file(tmp_path_factory, name, phrases, ignored):
    theme = Theme(name, -1, tuple(phrases), "a", tuple(phrases[1:]), (), ignored, 3)
    saved = SavedThemes("fast", "de", {"a": phrases}, [theme])
    saved.write(path := tmp_path_factory.mktemp("themes") / "themes.toml")
    assert read_themes(path) == saved


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name = ", "line 1|end of document"),
        ('[theme]\nname = "a"', r"\[\[theme\]\]"),
        ('[[themes]]\nname = "a"', "'themes'"),
        ('[[theme]]\nsentiment = "praise"', "theme 1 has no name"),
        ('[[theme]]\nname = "a"\nexample = ["b"]', "'example'"),
        ('[[theme]]\nname = "a"\nexamples = [1]', "list of phrases"),
        ('[[theme]]\nname = "a"\nsentiment = "bad"', "one of complaint"),
        ('[[theme]]\nname = "a"\nturn = 0', "whole number"),
        (
            '[[theme]]\nname = "a"\nsentiment = "praise"\n'
            '[[theme]]\nname = "A"\nsentiment = "request"',
            "differ",
        ),
        ('network = "quick"', "network"),
        ("aspects = 3", "not a valid themes file"),
        ('[[theme]]\nname = "a"\n' * 2001, "past the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_themes_file_says_what_is_wrong(tmp_path, text, message):
    (tmp_path / "themes.toml").write_text(text)
    with pytest.raises(fa.InputError, match=message):
        analyse(MONTH, themes=tmp_path / "themes.toml")


def test_themes_are_tracked_by_group():
    texts = texts_of({DEAR: 8}) + [f"In May.\n{text}" for text in texts_of({SLOW: 4, DEAR: 2})]
    dates = ["2025-02-03"] * 16 + ["2025-01-20"] * 12
    found = fa.analyse(fa.Corpus.from_texts(texts, dates=dates), seeds=["price"])
    said, rows = members(found), rows_of(found.themes(by="month"), sentiment="complaint")
    assert [(r["month"], said[r["theme"]], r["reviews"], r["share"]) for r in rows] == [
        ("2025-01", {DEAR}, 2, 2 / 12),
        ("2025-01", {SLOW}, 4, 4 / 12),
        ("2025-02", {DEAR}, 8, 8 / 16),
        ("2025-02", {SLOW}, 0, 0),
    ]
    assert [row["quotation"] for row in rows] == [DEAR, SLOW, DEAR, None]


def test_search_finds_the_words_and_the_meaning():
    texts = ["Nice app. I was CHARGED twice!", "They billed my card two times.", SLOW, "Fine.", ""]
    table = analyse(texts, seeds=["price"]).search("charged twice")
    rows = rows_of(table)
    assert {(row["review"], row["exact"], row["sentiment"]) for row in rows} == {
        (0, True, "complaint"),
        (1, False, "complaint"),
    }
    assert all(texts[r["review"]][r["start"] : r["end"]] == r["text"] for r in rows)
    assert 1 >= rows[0]["score"] >= rows[1]["score"] > 0
    assert table.remarks == ["2 of 4 reviews match: 1 with those words, and 1 more by meaning."]


@pytest.mark.parametrize("phrase", ["", "  ", None, "word " * 300])
def test_search_needs_a_phrase(first, phrase):
    with pytest.raises(fa.InputError, match="phrase"):
        first.search(phrase)


@pytest.mark.parametrize("phrase", ["!!!", "qzxv", "http://example.com", "😀", "电池"])
def test_a_search_for_what_nobody_says_is_empty(first, phrase):
    assert not first.search(phrase).to_dict()["exact"].any()


def test_the_cover_is_that_of_plain_greedy_choice():
    random = np.random.default_rng(0)
    table, worths = random.random((30, 50), np.float32), random.uniform(0.5, 2, 30)
    best, expected = np.full(50, 0.6), []
    while (rises := np.maximum(table - best, 0).sum(axis=1) * worths).max() > 0:
        expected.append(rises.argmax())
        best = np.maximum(best, table[expected[-1]])
    assert [phrase for phrase, _ in cover(table, 0.6, worths)] == expected
