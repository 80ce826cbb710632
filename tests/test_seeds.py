import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastaspect as fa
from fastaspect.seeds.sets import bundled_seeds, check_seeds, format_seeds
from tests.support import read_hotels, sample

WORDS = st.text(min_size=1).filter(str.strip)


def test_the_bundled_sets_open():
    assert {"hotels", "restaurants", "airlines", "employers", "electronics"} < set(bundled_seeds())
    assert {"apps", "shops", "banks", "courses"} < set(bundled_seeds())
    assert all(all(fa.read_seeds(name).values()) for name in bundled_seeds())
    assert list(fa.read_seeds("Hotels")) == list(sample().aspect_ratings)


@given(st.dictionaries(WORDS, st.lists(WORDS, max_size=3), min_size=1, max_size=3))
def test_a_written_seeds_file_reads_back(tmp_path_factory, seeds):
    path = tmp_path_factory.mktemp("seeds") / "seeds.toml"
    path.write_text(format_seeds(seeds), encoding="utf-8-sig", newline="\r\n")
    assert fa.read_seeds(path) == seeds


@pytest.mark.parametrize(
    "text", ["room = room, bed", "", "room = [1]", "[room]\nbed = 1", "é".encode("cp1252")]
)
def test_a_bad_seeds_file_shows_the_form(tmp_path, text):
    (tmp_path / "seeds.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(fa.InputError, match=r"seeds\.toml: .*room = \["):
        fa.read_seeds(tmp_path / "seeds.toml")


def test_an_unknown_set_lists_the_known_ones():
    with pytest.raises(fa.InputError, match="hotels"):
        fa.RABI("motels").fit(sample())


def test_one_word_is_a_list_of_one():
    assert check_seeds({"room": "bed", "food": {"b", "a"}}) == {"room": ["bed"], "food": ["a", "b"]}


TOPICS = [
    ["zimmer", "bett", "kissen", "dusche"],
    ["personal", "empfang", "kellner", "portier"],
    ["preis", "kosten", "rechnung", "rabatt"],
]


@pytest.fixture(scope="module")
def topical():
    fillers = ["und", "der", "sehr", "war", "auch", "das", "nicht", "mit", "ein", "zu", "so", "im"]
    random = np.random.default_rng(0)
    texts = [
        " ".join([*random.choice(words, 2, replace=False), *random.choice(fillers, 3)])
        for words in TOPICS * 500
    ]
    # As a language that has no bundled vectors.
    return fa.Corpus.from_texts(texts, language="xx")


def test_suggestions_come_from_the_seeds_company(topical):
    suggested = fa.suggest_seeds(topical, {"room": ["Bett"], "value": ["preis"]}, n=3)
    assert suggested["room"][0] == "Bett"
    assert {word.lower() for word in suggested["room"]} == set(TOPICS[0])
    assert set(suggested["value"]) == set(TOPICS[2])
    with pytest.warns(fa.FastaspectWarning, match="spa"):
        assert fa.suggest_seeds(topical, {"spa": ["sauna"]}) == {"spa": ["sauna"]}


def test_proposed_aspects_are_the_topics(topical):
    proposed = fa.propose_aspects(topical, 3, n=4)
    assert sorted(map(sorted, proposed.values())) == sorted(map(sorted, TOPICS))
    with pytest.raises(fa.InputError, match="too little text"):
        fa.propose_aspects(fa.Corpus.from_texts([""]))


@pytest.mark.filterwarnings("error::fastaspect.FastaspectWarning")
@pytest.mark.parametrize("name", [name for name in bundled_seeds() if "zh" not in name])
def test_the_general_model_knows_every_bundled_seed(name):
    assert fa.GeneralRater(name).aspects_ == list(fa.read_seeds(name))


def test_a_hundred_reviews_are_enough_in_english():
    proposed = fa.propose_aspects(sample()[:100])
    assert {"room", "location", "price"} <= proposed.keys()
    assert {"service", "staff"} & proposed.keys()
    words = [word for own in proposed.values() for word in own]
    assert "hotel" not in words
    assert all(own[0] == name for name, own in proposed.items())
    assert "shower" in fa.suggest_seeds(sample()[:100], ["bathroom", "staff"])["bathroom"]


def test_a_thing_that_no_concept_lists_is_proposed_but_not_the_product():
    texts = ["This tent is great. The zipper is flimsy.", "A nice tent with a bad zipper."] * 20
    proposed = fa.propose_aspects(fa.Corpus.from_texts(texts))
    assert "zipper" in proposed
    assert "tent" not in proposed


def test_suggestions_on_real_hotels(data_dir):
    seeds = {"business": ["internet"], "staff": ["staff"], "value": ["price"]}
    suggested = fa.suggest_seeds(read_hotels(data_dir, "train")[:20_000], seeds)
    assert "wireless" in suggested["business"]
    assert "concierge" in suggested["staff"]
    assert "value" in suggested["value"]
