"""A report's signs, figures and sentences agree, and it tells each event once."""

import numpy as np
import pytest

import fastaspect as fa
from fastaspect.report.contents import gather
from fastaspect.report.wording import percent
from tests.findings.planted import FIRST_DAY, keyword_texts
from tests.report.keyword_model import data_of, sentences, written


def gathered(seeds, corpus):
    found = fa.analyse(corpus, seeds=seeds, network="fast")._analysed
    return gather(found.model, corpus, found)


def assert_one_answer(data):
    count, compared = len(data["aspects"]), data["compared"]
    for entity, profile in enumerate(data["profiles"]):
        signs = np.array([data["complaintLevels"][entity], data["levels"][entity]])
        assert np.all(signs[0] * signs[1] >= 0)
        for kind, side in ("worse", -1), ("better", 1):
            cards = profile["findings"].get(kind, [])
            assert len(cards) >= min(np.sum(np.any(signs * side > 0, axis=0)), 3)
            for figure, sentence, _, topic, *_ in cards:
                aspect = data["topics"][topic][2]
                assert aspect < 0 or np.all(signs[:, aspect] * side >= 0)
                if topic < 2 * count:
                    assert signs[int("rating for" in sentence), aspect] * side > 0
                if topic < 2 * count and "%" in figure:
                    own = compared["complaints"][entity][aspect] / compared["reviews"][entity]
                    assert (
                        figure == f"{percent(own)} vs {percent(compared['others'][entity][aspect])}"
                    )


def test_signs_figures_and_sentences_agree(tmp_path):
    random = np.random.default_rng(0)
    entities = random.integers(12, size=3000)
    # The first has dates of its own, and the best have nothing to quote.
    dates = FIRST_DAY + random.integers(100, size=3000) - 60 * (entities == 0)
    chances = {"bad_room": np.linspace(0.7, 0, 12)[entities], "bad_food": 0.1, "good_food": 0.3}
    corpus = fa.Corpus.from_texts(keyword_texts(3000, **chances), None, entities, dates=dates)
    data = data_of(written(tmp_path, corpus))
    assert {-1, 1} <= set(np.sign(data["complaintLevels"]).ravel())
    assert data["compared"]["reviews"] != data["reviews"][:-1]
    assert_one_answer(data)


@pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")
def test_they_agree_on_real_hotels(data_dir):
    corpus = fa.read_reviews(data_dir / "tripadvisor/test.csv.xz")[:8000]
    assert_one_answer(gathered("hotels", corpus))


@pytest.mark.parametrize("seeds", [["room", "staff"], ["parking", "staff"]])
@pytest.mark.parametrize(("dirty", "leads"), [(60, False), (0, True)])
def test_praise_does_not_lead_against_more_complaints_on_the_same_thing(seeds, dirty, leads):
    texts = [f"The room was wonderfully clean. Stay {row}." for row in range(20)]
    texts += [f"The room was disgustingly dirty. Stay {row}." for row in range(dirty)]
    texts += [f"The staff were wonderful. Stay {row}." for row in range(100)]
    data = gathered(seeds, fa.Corpus.from_texts(texts))
    loved = " ".join(sentences(data["all"], "love"))
    assert ("room" in loved or "clean" in loved) == leads


def test_an_outage_is_told_once_and_a_bad_version_has_its_card(tmp_path):
    day, version = np.arange(3000) // 30, np.array(["1.0", "1.1", "1.2"])[np.arange(3000) % 3]
    outages = np.isin(day, [20, 45, 70])
    chances = {
        "bad_room": np.where(outages, 0.9, 0.03),
        "bad_wifi": np.where(outages, 0.8, 0.03),
        "bad_food": np.where(version == "1.1", 0.12, 0.03),
    }
    texts = keyword_texts(3000, **chances)
    stars = [5 - text.count("bad") for text in texts]
    corpus = fa.Corpus.from_texts(texts, stars, dates=FIRST_DAY + day, columns={"version": version})
    profile = data_of(written(tmp_path, corpus, ("room", "food", "wifi")))["all"]
    cards = sentences(profile, "change")
    assert len(profile["changes"]) == 4
    assert ["in version 1.1" in card for card in cards] == [False, True, False]
    assert all(word in cards[0] for word in ("room", "wifi", "average rating"))
