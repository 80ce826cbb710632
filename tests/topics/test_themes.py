"""Themes and their quotations, on model-written sentences among made-up filler."""

import numpy as np
import pytest

import fastaspect as fa
from fastaspect.analysis import analysed as analysed_module
from tests.findings.planted import rows_of
from tests.topics.reviews import FINNISH, texts_of

SLOW_AND_DEAR = {
    "de": {"Alles ist viel zu langsam.": "langsam", "Leider ist es viel zu teuer.": "teuer"},
    "es": {"Todo es demasiado lento.": "lento", "Por desgracia es demasiado caro.": "caro"},
    "fr": {"Tout est beaucoup trop lent.": "lent", "Hélas, c'est beaucoup trop cher.": "cher"},
    "id": {"Semuanya terlalu lambat.": "lambat", "Sayangnya terlalu mahal.": "mahal"},
    "it": {"È tutto troppo lento.": "lento", "Purtroppo è troppo caro.": "caro"},
    "nl": {"Alles is veel te traag.": "traag", "Helaas is het veel te duur.": "duur"},
    "pt": {"Tudo é muito lento.": "lento", "Infelizmente é muito caro.": "caro"},
    "ru": {"Всё слишком медленно.": "медленно", "К сожалению, это слишком дорого.": "дорого"},
    "tr": {"Her şey çok yavaş.": "yavaş", "Maalesef çok pahalı.": "pahalı"},
    "zh": {"真的太慢了。": "慢", "可惜太贵了。": "贵"},
}


def analyse(texts, language="en", **columns):
    return fa.analyse(fa.Corpus.from_texts(texts, language=language, **columns), seeds=["screen"])


def complaints(found):
    return {row["theme"]: row["reviews"] for row in rows_of(found.themes(), sentiment="complaint")}


def assert_themes(found, *expected):
    """Each is a word of the name and the number of reviews, the largest first."""
    named = complaints(found)
    assert list(named.values()) == [count for _, count in expected]
    for name, (word, _) in zip(named, expected, strict=True):
        assert word in name
        assert len(name.split()) <= 4


def test_wordings_of_one_thing_are_one_theme_under_the_commonest():
    counts = {"It is too expensive.": 9, "Way overpriced.": 4, "Much too pricey.": 3}
    counts |= {"The app won't open.": 7, "It does not launch.": 3, "It is terribly slow.": 5}
    found = analyse(texts_of(counts))
    assert_themes(found, ("expensive", 16), ("won't open", 10), ("slow", 5))
    for row in rows_of(found.themes(), sentiment="complaint"):
        assert row["theme"].split()[-1] in row["quotation"]
        assert row["aspect"] is None
        assert row["share"] == row["reviews"] / found.reviews
        assert (
            len({r["review"] for r in rows_of(found.opinions(), theme=row["theme"])})
            == row["reviews"]
        )


def test_verdicts_times_and_the_products_name_are_no_themes():
    counts = {"Terrible thing today.": 9, "I hate Zipline.": 9, "Awful product.": 9, "Too slow.": 4}
    texts = texts_of(counts)
    assert_themes(analyse(texts, entities=["zipline-inc"] * len(texts)), ("slow", 4))


def test_a_complaint_that_nearly_all_make_is_found():
    assert_themes(analyse(texts_of({"The screen flickers horribly.": 120})), ("flickers", 120))


def test_the_numbers_of_a_list_join_no_theme():
    texts = [f"Visit {row}.\n1.\nThey charged me twice.\n2.\nIt is too slow." for row in range(9)]
    themed = {row["text"] for row in rows_of(analyse(texts).opinions()) if row["theme"]}
    assert len(themed) == 2
    assert all("twice" in text or "slow" in text for text in themed)


def test_opposite_complaints_are_two_themes():
    counts = {"It is too small.": 9, "It runs small.": 3, "It is too big.": 7}
    assert_themes(analyse(texts_of(counts)), ("small", 12), ("big", 7))


@pytest.mark.parametrize(
    ("one", "other"), [("short", "long"), ("tight", "loose"), ("thin", "thick")]
)
def test_a_clause_does_not_count_under_its_opposite(one, other):
    counts = {f"The belt is too {one}.": 9, f"The belt is too {other}.": 4}
    assert_themes(analyse(texts_of(counts)), (one, 9), (other, 4))


def test_a_name_holds_no_word_that_only_other_reviews_use():
    counts = {"Is there a fee for an extra driver?": 8, "What is the fee for a second key?": 8}
    counts |= {"I checked my bag in the boot.": 1}
    names = analyse(texts_of(counts)).themes().to_dict()["theme"]
    assert not any("bag" in name for name in names)


def test_a_review_counts_once_and_a_copy_not_at_all():
    spam = "This is a total scam, a scam from the first day to the very last."
    texts = texts_of({"Too slow. Really slow. So slow.": 4}) + [spam] * 30
    assert_themes(analyse(texts), ("slow", 4))


def test_a_theme_costs_the_stars_of_its_reviews():
    texts = texts_of({"It is too expensive.": 60, "It is terribly slow.": 20})
    stars = [5 - 3 * ("slow" in text) for text in texts]
    rows = rows_of(analyse(texts, overall=stars).themes(), sentiment="complaint")
    lost = {row["theme"].split()[-1]: row["stars_lost"] for row in rows}
    assert lost == pytest.approx({"expensive": 0, "slow": 3 * 20 / 160}, abs=0.03)


def test_a_quotation_is_a_plain_statement_without_loose_signs():
    good = "Everything about it is very slow all of the time."
    counts = {"I was worried it would be slow.": 3, "Slow slow slow slow slow slow slow slow": 3}
    [row] = rows_of(analyse(texts_of(counts | {f"- {good}": 1})).themes(), sentiment="complaint")
    assert row["quotation"] == good


@pytest.mark.parametrize("language", SLOW_AND_DEAR)
@pytest.mark.parametrize("is_given", [True, False])
def test_themes_are_named_in_the_reviewers_language(language, is_given):
    if language == "zh":
        pytest.importorskip("jieba")
    names = SLOW_AND_DEAR[language]
    texts = texts_of(dict(zip(names, (9, 6), strict=True)), language)
    found = analyse(texts, language if is_given else "auto")
    rows = rows_of(found.themes(), sentiment="complaint")
    assert [row["reviews"] for row in rows] == [9, 6]
    for row, (sentence, name) in zip(rows, names.items(), strict=True):
        assert name in row["theme"]
        assert row["quotation"] in sentence
    opinions = rows_of(found.opinions())
    assert all(texts[r["review"]][r["start"] : r["end"]] == r["text"] for r in opinions)


@pytest.mark.parametrize(
    ("language", "sentence", "name"),
    [
        ("de", "Die App funktioniert nicht.", "funktioniert nicht"),
        ("fr", "Elle ne fonctionne pas.", "ne fonctionne pas"),
        ("fr", "Elle ne fonctionne plus.", "ne fonctionne p"),
    ],
)
def test_a_negation_may_follow_its_verb(language, sentence, name):
    assert_themes(analyse(texts_of({sentence: 8}, language), language), (name, 8))


@pytest.mark.parametrize("part_tokens", [50, 1 << 20])
def test_a_mixed_file_has_one_theme_in_its_main_language(monkeypatch, part_tokens):
    monkeypatch.setattr(analysed_module, "_PART_TOKENS", part_tokens)
    texts = texts_of({"It is all far too slow.": 4}) + [FINNISH.format(row) for row in range(20)]
    texts += texts_of({"Tout est beaucoup trop lent.": 12}, "fr")
    with pytest.warns(fa.FastaspectWarning, match="20 of 52 reviews.*Finnish"):
        found = analyse(texts, "auto")
    assert (found.reviews, found.unreadable) == (32, 20)
    assert_themes(found, ("lent", 16))
    assert not any("puhelim" in text for text in found.opinions().to_dict()["text"])


def test_another_model_finds_themes_in_a_language_that_the_general_one_lacks():
    random = np.random.default_rng(0)
    filler = [f"sana{chr(97 + i // 26)}{chr(97 + i % 26)}" for i in range(60)]
    is_bad = np.arange(400) % 8 == 0
    texts = [
        " ".join(random.choice(filler, 20)) + (". akku tyhjenee." if bad else ".") for bad in is_bad
    ]
    corpus = fa.Corpus.from_texts(texts, 5 - 4 * is_bad, language="fi")
    found = fa.analyse(corpus, model=fa.ClauseRater({"battery": ["akku"]}).fit(corpus))
    assert complaints(found) == {"akku tyhjenee": 50}
