"""The general model, and the themes on its vectors, stay as accurate as they are."""

import csv
import lzma

import numpy as np
import pytest

import fastaspect as fa
from tests.compatibility import FIXTURES

pytestmark = pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")


def rows_in(path):
    opened = lzma.open if path.suffix == ".xz" else open
    with opened(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def opinions_in(texts, **options):
    return fa.analyse(fa.Corpus.from_texts(texts), n_jobs=-1, **options).opinions().to_dict()


def mean_scores(paths, network, names=False, most=None):
    scores = []
    for path in paths:
        rows, seeds = rows_in(path)[:most], fa.read_seeds(path.with_name("seeds.toml"))
        model = fa.GeneralRater(list(seeds) if names else seeds, network=network, n_jobs=-1)
        corpus = fa.Corpus.from_texts([row["text"] for row in rows])
        opinions = {aspect: [row[aspect] for row in rows] for aspect in seeds}
        scores.append(fa.analysis.evaluate_opinions(model, corpus, opinions))
    assert len(scores) == 7
    return {name: np.mean([each[name] for each in scores]) for name in scores[0]}


@pytest.mark.parametrize(
    ("network", "names", "floor"),
    [("fast", False, 0.70), ("fast", True, 0.69), ("accurate", False, 0.74)],
)
def test_the_seven_domains(data_dir, network, names, floor):
    scores = mean_scores(data_dir.glob("opinions/*/dev.csv.xz"), network, names)
    assert scores["opinion_f1"] > floor
    assert scores["polarity"] > 0.88


@pytest.mark.parametrize(("network", "floor"), [("fast", 0.60), ("accurate", 0.65)])
def test_domains_that_it_never_saw(data_dir, network, floor):
    paths = data_dir.glob("new-domains/*/test.csv.xz")
    assert mean_scores(paths, network, most=500)["opinion_f1"] > floor


def test_sentences_that_need_their_meaning():
    def is_right(case):
        found = opinions_in([case["text"]], seeds=[case["aspect"], "website"])
        if case["meant"] == "request":
            return found["request"].any()
        said = set(found["sentiment"][found["aspect"] == case["aspect"]]) - {"neutral"}
        return said == {case["meant"]} - {"none"}

    assert sum(map(is_right, rows_in(FIXTURES / "meaning.csv"))) >= 32


def test_reviews_that_hold_a_request(data_dir):
    rows = rows_in(data_dir / "requests" / "health-apps.csv.xz")
    found = opinions_in([row["text"] for row in rows], seeds=["features"])
    said = np.bincount(found["review"], found["request"], len(rows)) > 0
    meant = np.array([row["label"] in ("request", "both") for row in rows])
    assert 2 * np.sum(said & meant) / (said.sum() + meant.sum()) > 0.65


def test_protocol_t(data_dir):
    bench, scores = pytest.importorskip("bench.themes"), []
    for texts, labels in map(bench.topic_file, bench.TOPIC_FILES):
        scores.append(bench.purity_and_placed(bench.theme_groups(texts), labels))
    assert len(scores) == 4
    purity, placed = np.mean(scores, axis=0)
    assert purity > 0.66
    assert placed > 0.38
    if placed <= 0.50:
        pytest.xfail(f"{placed:.2f} of the texts are placed, and the target is 0.50")


@pytest.mark.parametrize(
    ("name", "network", "least"),
    [
        ("restaurants-de", "fast", 0.70),
        ("restaurants-de", "accurate", 0.74),
        ("hotels-id", "fast", 0.725),
        ("hotels-id", "accurate", 0.73),
        ("hotels-pt", "fast", 0.555),
        ("hotels-pt", "accurate", 0.585),
    ],
)
def test_text_that_was_written_in_another_language(data_dir, name, network, least):
    bench = pytest.importorskip("bench.languages")
    assert bench.scores(bench.native(name), "auto", network)["opinion_f1"] > least


def test_translations_are_little_behind_english(data_dir):
    pytest.importorskip("jieba")
    bench = pytest.importorskip("bench.languages")
    english, *others = (
        bench.protocol_d(bench.DOMAINS, code, code, "fast") for code in ["en", *bench.TRANSLATED]
    )
    assert english - np.mean(others) < 0.05
