"""Models on text that is not English."""

import itertools

import pytest

import fastaspect as fa
from tests.support import TEXT_METHODS, make

pytestmark = pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")


def reviews(language, first, second, joint=" "):
    """Every mix of a (complaint, praise) on two aspects, with the ratings that it implies."""
    mixes = list(itertools.product([0, 1], repeat=2)) * 60
    return fa.Corpus.from_texts(
        [first[a] + joint + second[b] for a, b in mixes],
        [1 + 2 * a + 2 * b for a, b in mixes],
        aspect_ratings={"one": [1 + 4 * a for a, _ in mixes], "two": [1 + 4 * b for _, b in mixes]},
        language=language,
    )


@pytest.mark.parametrize("method", TEXT_METHODS)
def test_every_model_runs_on_chinese(method, tmp_path):
    pytest.importorskip("jieba")
    corpus = reviews(
        "zh", ["味道不好吃，", "味道很好吃，"], ["服务员很冷淡。", "服务员非常热情。"], ""
    )
    make(method, {"one": ["味道"], "two": ["服务员"]}, max_iter=20).fit(corpus).save(
        tmp_path / "zh.npz"
    )
    model = fa.load(tmp_path / "zh.npz")
    poor_food, poor_service = model.predict(corpus[1:3])
    assert poor_food[0] < poor_service[0]
    assert poor_food[1] > poor_service[1]
    assert any("味道" in item.text for item in model.explain(corpus[:1])[0] if item.aspect == "one")


@pytest.mark.parametrize(
    ("language", "first", "second", "seeds"),
    [
        (
            "fr",
            ["Hôtel délabré.", "Hôtel élégant."],
            ["Café amer.", "Café délicieux."],
            ["HÔTEL", "cafe\u0301"],
        ),
        (
            "ru",
            ["Номер грязный.", "Номер чистый."],
            ["Завтрак плохой.", "Завтрак вкусный."],
            ["НОМЕР", "завтрак"],
        ),
        (
            "el",
            ["Χώρος βρώμικος.", "Χώρος καθαρός."],
            ["Καφές κακός.", "Καφές καλός."],
            ["ΧΏΡΟΣ", "καφές"],
        ),
    ],
)
def test_clause_rater_folds_case_in_any_script(language, first, second, seeds):
    corpus = reviews(language, first, second)
    model = fa.ClauseRater({"one": seeds[:1], "two": seeds[1:]}).fit(corpus)
    shouted = fa.Corpus.from_texts([corpus.texts[1].upper()], [3], language=language)
    assert model.predict(shouted) == pytest.approx(model.predict(corpus[1:2]))
    [[complaint, praise]] = model.explain(shouted)
    assert (complaint.aspect, praise.aspect) == ("one", "two")
    assert complaint.rating < 3 < praise.rating
    with pytest.raises(fa.InputError, match="from_phrases"):
        fa.RABI({"one": seeds[:1]}).fit(corpus)
