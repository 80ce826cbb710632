"""What every estimator promises."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fastaspect as fa
from tests.support import ALL_METHODS, SEEDS, TEXT_METHODS, fitted, make, rebuilt, sample

pytestmark = pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")
every_model = pytest.mark.parametrize("method", ALL_METHODS)
# The general model needs no fit, and cannot read made-up words.
fitting_models = pytest.mark.parametrize("method", [m for m in ALL_METHODS if m != "general"])
evidence_models = pytest.mark.parametrize("method", [*TEXT_METHODS, "general"])
text_models = pytest.mark.parametrize("method", TEXT_METHODS)
assert_equal = np.testing.assert_array_equal


def assert_on_scale(ratings, shape, low=1, high=5):
    assert ratings.shape == shape
    assert ((low <= ratings) & (ratings <= high)).all()


@every_model
def test_results_have_a_row_for_each_review_or_entity(method):
    model, corpus = fitted(method), sample()
    assert model.aspects_ == list(SEEDS)
    assert 1 <= model.n_iter_ == len(model.trace_) <= 8
    assert_on_scale(model.predict(corpus), (len(corpus), 3))
    assert_equal(model.rate_reviews(corpus).ratings, model.predict(corpus))
    table = model.rate_entities(corpus)
    assert table.entities == list(dict.fromkeys(corpus.entities))
    assert_on_scale(table.ratings, (len(table), 3))
    assert table.reviews.sum() == len(corpus)
    assert_equal(table.mentions.sum(axis=0), model.rate_reviews(corpus).mentions.sum(axis=0))


@every_model
def test_an_empty_corpus_is_rated_but_not_fitted(method):
    model, empty = fitted(method), sample()[:0]
    assert model.predict(empty).shape == model.rate_entities(empty).ratings.shape == (0, 3)
    assert model.explain(empty) == []
    with pytest.raises(fa.InputError, match="no reviews"):
        make(method).fit(empty)


@every_model
def test_predict_is_pure_and_the_same_alone_or_in_a_batch(method):
    model, corpus = fitted(method), sample()
    together = model.predict(corpus)
    assert_equal(model.predict(corpus), together)
    assert_equal(model.predict(corpus[::-1]), together[::-1])
    assert_equal(model.predict(rebuilt(corpus, aspect_ratings=None)), together)
    for row in 0, 7, 99:
        one = [[column[row]] for column in (corpus.texts, corpus.overall, corpus.entities)]
        assert_equal(model.predict(fa.Corpus.from_texts(*one))[0], together[row])


@every_model
def test_entities_rated_in_batches_are_the_same(method):
    model, corpus = fitted(method), sample()
    whole = model.rate_entities(corpus)
    batched = model.rate_entities(corpus[start : start + 7] for start in range(0, len(corpus), 7))
    assert batched.entities == whole.entities
    for name, column in whole.to_dict().items():
        np.testing.assert_allclose(batched.to_dict()[name], column, atol=1e-9)


@every_model
def test_reviews_with_no_evidence_keep_their_rows_and_get_the_prior(method):
    texts = ["", None, "  \n", float("nan")]
    low, high, unrated = (
        fitted(method).rate_reviews(fa.Corpus.from_texts(texts, [stars] * 4))
        for stars in (1, 5, None)
    )
    for table in low, high, unrated:
        assert (table.ratings == table.ratings[0]).all()
        assert not table.mentions.any()
    assert (low.ratings < high.ratings).all()


@text_models
def test_a_review_with_no_overall_rating_is_rated_from_its_text(method):
    planted = fa.sample_corpus(1500)
    model = make(method, planted.seeds, max_iter=20).fit(planted.corpus[:1200])
    predicted = model.predict(rebuilt(planted.corpus[1200:], overall=None))
    assert fa.metrics.rho_entity(predicted, planted.ratings[1200:]) > 0.5


@evidence_models
def test_evidence_points_into_the_text(method):
    model, corpus = fitted(method), sample()[:40]
    reviews = model.explain(corpus)
    assert len(reviews) == 40
    assert {item.aspect for items in reviews for item in items} == set(SEEDS)
    for row, items in enumerate(reviews):
        for item in items:
            assert item.review == row
            assert corpus.texts[row][slice(*item.span)] == item.text != ""
            assert 1 <= item.rating <= 5
            assert 0 < item.weight <= 1
    for entity, aspects in model.explain_entities(corpus, n=2).items():
        for aspect, (praise, complaints) in aspects.items():
            assert max(len(praise), len(complaints)) <= 2
            for item in praise + complaints:
                assert (corpus.entities[item.review], item.aspect) == (entity, aspect)
                assert item in reviews[item.review]


@evidence_models
def test_top_words_and_phrases(method):
    model = fitted(method)
    assert "staff" in model.top_words("service", 5)
    assert len(model.top_words("room", 4, role="modifier")) == 4
    assert 1 <= len(model.top_phrases("room", 3)) <= 3
    assert all(1 <= phrase.rating <= 5 for phrase in model.top_phrases("room"))
    with pytest.raises(fa.InputError, match="no aspect 'spa'"):
        model.top_phrases("spa")


@every_model
def test_impute_keeps_what_is_given_and_score_is_minus_rmse(method):
    model, corpus = fitted(method), sample()
    given = np.column_stack([corpus.aspect_ratings[aspect] for aspect in SEEDS])
    predicted = model.predict(corpus)
    assert_equal(model.impute(corpus), np.where(np.isnan(given), predicted, given))
    assert model.score(corpus) == pytest.approx(-np.sqrt(np.nanmean((predicted - given) ** 2)))


@every_model
def test_saving_pickling_and_copying_are_exact(method, tmp_path):
    model, corpus = fitted(method), sample()
    model.save(tmp_path / "model")
    for twin in (
        fa.load(tmp_path / "model"),
        pickle.loads(pickle.dumps(model)),
        copy.deepcopy(model),
    ):
        assert repr(twin) == repr(model)
        assert_equal(twin.trace_, model.trace_)
        assert_equal(twin.predict(corpus), model.predict(corpus))
        assert_equal(twin.rate_entities(corpus).ratings, model.rate_entities(corpus).ratings)
        assert twin.explain(corpus[:5]) == model.explain(corpus[:5])
        assert twin.top_phrases("room") == model.top_phrases("room")
        assert twin.top_words("room") == model.top_words("room")


@fitting_models
def test_an_unfitted_model_says_so(method, tmp_path):
    model = make(method)
    assert not hasattr(model, "aspects_")
    for name in "predict", "rate_reviews", "rate_entities", "explain", "impute", "score":
        with pytest.raises(fa.NotFittedError):
            getattr(model, name)(sample())
    with pytest.raises(fa.NotFittedError):
        model.save(tmp_path / "model.npz")


@text_models
def test_the_result_is_the_same_for_any_n_jobs(method):
    planted = fa.sample_corpus(12_000)
    one, three = (
        make(method, planted.seeds, max_iter=2, n_jobs=n).fit(planted.corpus) for n in (1, 3)
    )
    assert_equal(one.predict(planted.corpus), three.predict(planted.corpus))


@text_models
def test_the_order_of_the_corpus_vocabulary_does_not_matter(method):
    corpus = sample()
    fresh = fa.Corpus.from_texts(corpus.texts[::-1])
    same = fa.Corpus.concat([fresh, corpus])[len(corpus) :]
    assert_equal(make(method).fit(same).predict(corpus), fitted(method).predict(corpus))


@every_model
def test_the_portable_kernels_predict_the_same(method, monkeypatch):
    vector = fitted(method).predict(sample())
    monkeypatch.setenv("FASTASPECT_SIMD", "baseline")
    np.testing.assert_allclose(fitted(method).predict(sample()), vector, atol=2e-3)


@every_model
def test_one_model_serves_many_threads(method):
    model = pickle.loads(pickle.dumps(fitted(method)))
    shared = fa.Corpus.from_texts(sample().texts, sample().overall, sample().entities)
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(model.predict, [shared] * 16))
    assert_equal(results, [fitted(method).predict(sample())] * 16)


@evidence_models
def test_an_interrupted_fit_leaves_the_model_as_it_was(method, capsys):
    steps = []
    model = make(method, callback=steps.append).fit(sample())
    assert [step.number for step in steps] == list(range(1, model.n_iter_ + 1))
    before = model.predict(sample())

    def interrupt(step):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        model.set_params(callback=interrupt).fit(sample()[:90])
    assert_equal(model.predict(sample()), before)
    assert capsys.readouterr() == ("", "")
    model.set_params(callback=None, progress=True).fit(sample())
    assert type(model).__name__ in capsys.readouterr().err


@every_model
@pytest.mark.parametrize(
    ("texts", "overall"),
    [
        (["The room was clean, the walk was short and the staff were friendly."], [4]),
        (["Nice room, good location, kind staff."] * 30, [5] * 30),
        (["Nice room, good location, kind staff.", "", None], [None, 1, 5]),
    ],
    ids=["one review", "one level", "gaps"],
)
def test_tiny_corpora_give_finite_ratings(method, texts, overall):
    corpus = fa.Corpus.from_texts(texts, overall, [1] * len(texts), {"room": [4] * len(texts)})
    model = make(method).fit(corpus)
    assert_on_scale(model.predict(sample()), (len(sample()), 3))
    assert_on_scale(model.rate_entities(corpus).ratings, (1, 3))
    assert np.isfinite(model.trace_).all()


@every_model
def test_a_corpus_with_no_phrases_gives_finite_ratings(method):
    ratings = dict.fromkeys(SEEDS, (2, 5))
    corpus = fa.Corpus.from_texts(["room location staff", ""], [2, 5], aspect_ratings=ratings)
    model = make(method).fit(corpus)
    assert_on_scale(model.predict(sample()), (len(sample()), 3))
    assert len(model.explain(sample()[:3])) == 3


@fitting_models
@pytest.mark.parametrize("n_aspects", [1, 8, 17])
def test_any_number_of_aspects(method, n_aspects):
    planted = fa.sample_corpus(200, n_aspects, rated=0.5)
    model = make(method, planted.seeds, max_iter=3).fit(planted.corpus)
    assert_on_scale(model.predict(planted.corpus), (200, n_aspects))
    assert all(item.span is None for items in model.explain(planted.corpus[:5]) for item in items)


@every_model
def test_other_scales_and_half_stars(method):
    corpus = sample()
    halves = {
        a: np.minimum(r + 0.5 * (np.arange(len(r)) % 2), 5) * 20
        for a, r in corpus.aspect_ratings.items()
    }
    overall = 2 * corpus.overall - np.arange(len(corpus)) % 2
    other = rebuilt(
        corpus, overall=overall, scale=(1, 10), aspect_ratings=halves, aspect_scale=(0, 100)
    )
    model = make(method).fit(other)
    assert_on_scale(model.predict(other), (len(corpus), 3), 0, 100)
    assert model.score(other) > -30
    # The corpus's own scale says how to read its overall ratings.
    doubled = rebuilt(corpus, overall=2 * corpus.overall, scale=(2, 10))
    np.testing.assert_allclose(model.predict(doubled), model.predict(corpus), atol=1e-9)
    with pytest.raises(fa.InputError, match="run from 1 to 5"):
        model.impute(corpus)


@text_models
def test_unknown_seeds_warn_and_shared_seeds_work(method):
    seeds = {"room": ["Rooms", "zzyzx"], "service": ["staff", "room", "qwxz"]}
    with pytest.warns(fa.FastaspectWarning, match="zzyzx, qwxz") as caught:
        model = make(method, seeds).fit(sample())
    assert [warning.filename for warning in caught] == [__file__]
    assert_on_scale(model.predict(sample()), (len(sample()), 2))
    with pytest.raises(fa.InputError, match="no seed of the aspect 'spa'"):
        make(method, SEEDS | {"spa": ["zzyzx"]}).fit(sample())


@text_models
def test_aspects_keep_their_seeds_after_a_long_run(method):
    planted = fa.sample_corpus(300)
    model = make(method, planted.seeds, max_iter=30 if method == "clause" else 300)
    model.set_params(**{"tol": 0} if "tol" in model.get_params() else {}).fit(planted.corpus)
    for aspect, seeds in planted.seeds.items():
        assert seeds[0] in model.top_words(aspect, 5)


@evidence_models
@pytest.mark.parametrize(
    "bad",
    [{"max_iter": 0}, {"max_iter": 2.5}, {"random_state": "x"}, {"n_jobs": 0}, {"callback": 3}],
    ids=str,
)
def test_bad_parameters_are_named(method, bad):
    model = make(method, **bad)
    with pytest.raises(fa.InputError, match=next(iter(bad))):
        model.fit(sample())


@every_model
def test_texts_are_not_taken_for_a_corpus(method):
    for call in make(method).fit, fitted(method).impute, fitted(method).rate_entities:
        with pytest.raises(fa.InputError, match="from_texts"):
            call(["Nice room."])
