"""The general model in its further languages, and in files that mix them."""

import csv
import lzma
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import fastaspect as fa
from fastaspect.analysis.opinion_scores import found_signs
from fastaspect.cli import main
from fastaspect.text import tokenize
from fastaspect.text.word_table import english_table
from fastaspect.topics.names import translated_names

pytestmark = pytest.mark.filterwarnings("error::fastaspect.FastaspectWarning")

# Each praises the room and faults the staff. They are model-written.
REVIEWS = {
    "en": "The room was lovely, but the staff were not friendly.",
    "de": "Das Zimmer war wunderschön, aber das Personal war nicht freundlich.",
    "es": "La habitación era preciosa, pero el personal no fue amable.",
    "fr": "La chambre était magnifique, mais le personnel n'était pas aimable.",
    "id": "Kamarnya indah sekali, tapi stafnya tidak ramah.",
    "it": "La camera era bellissima, ma il personale non era gentile.",
    "nl": "De kamer was prachtig, maar het personeel was niet vriendelijk.",
    "pt": "O quarto era lindo, mas os funcionários não foram simpáticos.",
    "ru": "Номер был прекрасный, но персонал не был вежливым.",
    "tr": "Oda çok güzeldi, ama personel güler yüzlü değildi.",
    "zh": "房间很漂亮，但是服务员不友好。",
}
SEEDS = {
    "en": ["room", "staff"],
    "de": ["Zimmer", "Personal"],
    "es": ["habitación", "empleados"],
    "fr": ["chambre", "personnel"],
    "id": ["kamar", "staf"],
    "it": ["stanza", "personale"],
    "nl": ["kamer", "personeel"],
    "pt": ["quarto", "funcionários"],
    "ru": ["комната", "персонал"],
    "tr": ["oda", "personel"],
    "zh": ["房间", "服务员"],
}
FINNISH = "Huone oli ihana, mutta henkilökunta ei ollut ystävällistä."
NETWORKS = pytest.mark.parametrize("network", ["fast", "accurate"])


@pytest.fixture(scope="module")
def mixed():
    pytest.importorskip("jieba")
    return fa.Corpus.from_texts(list(REVIEWS.values()), language="auto")


@NETWORKS
@pytest.mark.parametrize("language", SEEDS)
def test_seeds_in_any_language_serve_all(mixed, language, network):
    model = fa.GeneralRater(SEEDS[language], network=network)
    assert found_signs(model, mixed).tolist() == [[1, -1]] * len(mixed)


@NETWORKS
@pytest.mark.parametrize(
    ("language", "plain", "negated"),
    [
        ("de", "Das Personal gefällt mir.", "Das Personal gefällt mir überhaupt nicht."),
        ("nl", "Het personeel bevalt me.", "Het personeel bevalt me helemaal niet."),
        ("fr", "J'aime le personnel.", "Le personnel, je ne l'aime pas."),
        ("tr", "Personel çok ilgili.", "Personel hiç ilgili değil."),
        ("tr", "Personeli beğendim.", "Personeli beğenmedim."),
    ],
)
def test_a_late_negation_turns_praise_into_a_complaint(language, plain, negated, network):
    corpus = fa.Corpus.from_texts([plain, negated], language=language)
    assert found_signs(fa.GeneralRater(["staff"], network=network), corpus).tolist() == [[1], [-1]]


@NETWORKS
def test_a_review_is_read_in_a_mixed_file_as_in_its_own(mixed, network):
    model = fa.GeneralRater("hotels", network=network)
    alone = [fa.Corpus.from_texts([text], language=code) for code, text in REVIEWS.items()]
    np.testing.assert_allclose(model.predict(mixed), np.vstack(list(map(model.predict, alone))))
    for text, clauses in zip(mixed.texts, model.explain(mixed), strict=True):
        assert clauses
        assert all(text[slice(*clause.span)] == clause.text for clause in clauses)


def test_a_language_that_it_lacks_is_counted_named_and_not_read():
    corpus = fa.Corpus.from_texts([REVIEWS["en"]] * 30 + [FINNISH], language="auto")
    with pytest.warns(fa.FastaspectWarning, match=r"1 of 31 reviews .*Finnish"):
        evidence = fa.GeneralRater("hotels").explain(corpus)
    assert evidence[0]
    assert evidence[-1] == []


@pytest.mark.parametrize("model", [fa.GeneralRater("hotels"), fa.load_pretrained("hotels")])
def test_text_that_was_taken_for_english_gets_its_language_named(model):
    with pytest.warns(fa.FastaspectWarning, match="German"):
        model.predict(fa.Corpus.from_texts([REVIEWS["de"]] * 3, language="en"))


@pytest.mark.parametrize(
    ("language", "word", "aspect"),
    [
        ("de", "Das Dachgeschosszimmer ist schrecklich.", "room"),
        ("de", "Der Staubsaugerakku ist schlecht.", "battery"),
        ("ru", "С аккумуляторами всё плохо.", "battery"),
        ("es", "La bateria es malisima.", "battery"),
    ],
)
def test_compounds_endings_and_missing_accents_are_read(language, word, aspect):
    model = fa.GeneralRater(["room", "battery", "price"])
    [[clause]] = model.explain(fa.Corpus.from_texts([word], language=language))
    assert (clause.aspect, clause.rating < 3) == (aspect, True)


@pytest.mark.parametrize("keep_text", [True, False])
def test_languages_survive_slicing_joining_and_saving(mixed, keep_text, tmp_path):
    model = fa.GeneralRater("hotels")
    corpus = fa.Corpus.from_texts(mixed.texts, language="auto", keep_text=keep_text)
    fa.Corpus.concat([corpus[:1], corpus[1:4], corpus[4:]]).save(tmp_path / "corpus.npz")
    np.testing.assert_allclose(
        model.predict(fa.load(tmp_path / "corpus.npz")), model.predict(mixed)
    )


def test_a_saved_or_pickled_model_holds_its_languages(mixed, tmp_path):
    model = fa.GeneralRater("hotels").fit(mixed[:1])
    model.save(tmp_path / "model.npz")
    for copy in fa.load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(model)):
        np.testing.assert_array_equal(copy.predict(mixed), model.predict(mixed))


def test_stray_ideographs_do_not_make_a_review_chinese():
    texts = ["C'est notre hotel pr茅f茅r茅, 脿 deux pas de la plage", "iPhone 的 battery 不行"]
    assert tokenize(texts, "auto").languages.tolist() == ["fr", "zh"]


@pytest.mark.parametrize("name", ["spanish_after_english_line", "spanish_with_english_quote"])
def test_a_review_that_opens_with_an_english_quotation_is_read_in_its_own_language(name):
    path = Path(__file__).parents[1] / "fixtures" / "exports" / f"{name}.csv"
    corpus = fa.read_reviews(path)
    assert set(tokenize(corpus.texts, "auto").languages) == {"es"}
    found = fa.analyse(corpus, seeds=["plot", "music"])
    assert set(found.opinions().to_dict()["review"]) == set(range(len(corpus)))
    assert all(len(theme) > 3 for theme in found.themes().to_dict()["theme"])


def test_two_words_of_slang_are_read_as_english():
    texts = ["Buggy af", "laggy af", "trash ngl"]
    assert set(tokenize(texts, "auto").codes_of_languages()) == {"en"}
    assert (fa.GeneralRater("apps").predict_overall(fa.Corpus.from_texts(texts)) < 3).all()


def test_romanised_hindi_is_no_aspect_and_no_theme():
    hindi = [
        "ye app bahut bekar hai",
        "paisa nahi aaya bahut kharab hai",
        "Bad app hai",
        "slow hai",
    ]
    english = ["The app crashes on login.", "Support never replies."]
    texts = [f"{text} {number}" for number in range(15) for text in hindi + english]
    with pytest.warns(fa.FastaspectWarning, match="Hindi"):
        found = fa.analyse(fa.Corpus.from_texts(texts))
    names = " ".join([*found.aspects, *found.themes().to_dict()["theme"]]).split()
    assert names
    assert not {"hai", "bahut", "bekar", "nahi", "paisa", "kharab"} & set(names)


def test_one_theme_spans_a_mixed_file_and_is_named_in_its_main_language():
    said = ["De kamer was erg vies.", "Onze kamer was echt heel vies."]
    said += ["La chambre était très sale.", "The room was dirty."]
    found = fa.analyse(fa.Corpus.from_texts(said * 5))
    themes = found.themes().to_dict()
    assert found.aspects[0] in translated_names("nl").values()
    assert set(themes["theme"][0].split()) & {"vies", "vieze", "vuile"}
    assert themes["reviews"].tolist() == [20]


def test_english_loads_no_other_language():
    code = f"""
import sys, fastaspect as fa
from fastaspect.text import dictionary, identification
fa.GeneralRater("hotels").predict(fa.Corpus.from_texts([{REVIEWS["en"]!r}], language="auto"))
print(dictionary._load.cache_info().currsize, "jieba" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [
        "0",
        "False",
    ]


def test_every_dictionary_has_negators_and_marks_of_clauses():
    table = english_table()
    negators = set(table.vocabulary.listed(["not", "no"]).tolist())
    assert set(table.dictionaries) == set(REVIEWS) - {"en"}
    for dictionary in table.dictionaries.values():
        assert negators & set(dictionary.meanings[:, 0].tolist())
        assert len(set(dictionary.vocabulary.roles.values())) >= 4


def test_proposed_aspects_are_named_in_the_reviewers_words():
    corpus = fa.Corpus.from_texts([REVIEWS["fr"], "Le prix est trop cher."] * 20, language="auto")
    proposed = fa.propose_aspects(corpus)
    assert {"chambre", "prix"} <= proposed.keys()
    assert fa.GeneralRater(proposed).aspects_ == list(proposed)


def test_aspects_are_proposed_from_the_readable_reviews_or_the_language_is_named():
    corpus = fa.Corpus.from_texts([FINNISH] * 100 + [REVIEWS["en"]] * 10, language="auto")
    with pytest.warns(fa.FastaspectWarning, match="100 of 110 .*Finnish"):
        assert "staff" in fa.GeneralRater().fit(corpus).aspects_
    with pytest.raises(fa.InputError, match="Finnish"):
        fa.analyse(corpus[:100])


def test_commands_need_no_language(mixed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with open("reviews.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["text"], *([text] for text in mixed.texts)])
    assert (
        main(["fit", "reviews.csv", "--method", "general", "--seeds", "room,staff", "-o", "m"]) == 0
    )
    for flags in ["--seeds", "room,staff"], ["--model", "m"]:
        assert main(["rate", "reviews.csv", *flags, "-o", "out.csv"]) == 0
        with open("out.csv", encoding="utf-8-sig") as file:
            is_right = [float(row["room"]) > float(row["staff"]) for row in csv.DictReader(file)]
        assert is_right
        assert all(is_right)


def test_a_brokers_three_languages_are_told_apart(data_dir):
    with lzma.open(data_dir / "exports/broker-three-languages.csv.xz", "rt", encoding="utf-8") as f:
        rows = list(csv.DictReader(f))
    meant = np.array([row["language"] for row in rows])
    tokens = tokenize([row["text"] for row in rows], "auto")
    corpus = fa.Corpus.from_texts([row["text"] for row in rows], language="auto")
    assert np.mean(tokens.languages == meant) >= 0.97
    assert fa.GeneralRater("banks")._opinions(corpus).readable.mean() >= 0.99
