import pickle

import numpy as np
import pytest

import fastaspect as fa
from tests.support import ALL_METHODS, SEEDS, fitted, make, rebuilt, sample

pytest.importorskip("sklearn")

from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import get_tags

from fastaspect.sklearn import AspectFeatures


@pytest.mark.parametrize("method", ALL_METHODS)
def test_clone_and_cross_validation(method):
    twin = clone(fitted(method))
    assert repr(twin) == repr(fitted(method))
    assert not hasattr(twin, "_result")
    scores = cross_val_score(
        twin, sample(), groups=sample().entities, cv=GroupKFold(2), error_score="raise"
    )
    assert ((scores > -2.5) & (scores < 0)).all()


def test_grid_search_finds_the_better_setting():
    planted = fa.sample_corpus(600)
    grid = {"model__use_overall": [False, True]}
    search = GridSearchCV(fa.BiasCorrected(fa.RA(planted.seeds)), grid, cv=3).fit(planted.corpus)
    assert search.best_params_ == {"model__use_overall": True}
    assert search.predict(planted.corpus).shape == (600, 3)


def test_an_unknown_parameter_is_named():
    with pytest.raises(fa.InputError, match="no parameter 'depth'"):
        fa.RABI().set_params(depth=3)


def test_the_transformer_in_a_pipeline():
    texts, stars = list(sample().texts), sample().overall
    pipeline = make_pipeline(AspectFeatures("hotels"), Ridge())
    assert cross_val_score(pipeline, texts, stars, cv=3).mean() > 0.4
    restored = pickle.loads(pickle.dumps(pipeline.fit(texts, stars)))
    assert (restored.predict(texts) == pipeline.predict(texts)).all()


def test_a_fitted_model_survives_cloning_and_an_unfitted_one_learns():
    texts, unrated = sample().texts, rebuilt(sample(), overall=None)
    features = clone(AspectFeatures(fitted("rabi"))).fit_transform(texts)
    np.testing.assert_array_equal(features, fitted("rabi").predict(unrated))
    features = AspectFeatures(make("ra")).fit_transform(texts, sample().overall)
    np.testing.assert_array_equal(features, fitted("ra").predict(unrated))
    for error in fa.NotFittedError, NotFittedError:
        with pytest.raises(error):
            AspectFeatures().transform(texts)


def test_the_tags_ask_for_a_column_of_strings():
    tags = get_tags(AspectFeatures()).input_tags
    assert (tags.string, tags.one_d_array, tags.two_d_array) == (True, True, False)


def test_only_an_unfitted_model_s_parameters_are_searched():
    def search(model):
        pipeline = make_pipeline(AspectFeatures(model), Ridge())
        grid = {"aspectfeatures__model__max_iter": [1, 8]}
        return GridSearchCV(pipeline, grid, cv=2).fit(list(sample().texts), sample().overall)

    assert len(set(search(make("ra")).cv_results_["mean_test_score"])) == 2
    with pytest.raises(fa.InputError, match="model__max_iter would have no effect"):
        search(fitted("ra"))
    assert clone(AspectFeatures(fitted("ra"))).set_params(model__n_jobs=2).model.n_jobs == 2


def test_features_join_the_right_rows_of_a_shuffled_frame():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"text": ["Nice room.", "", ""], "n": [1, 0, 0]}, index=[2, 0, 1])
    step = ("aspects", AspectFeatures(fitted("rabi"), mentions=True), "text")
    columns = ColumnTransformer([step], remainder="passthrough", verbose_feature_names_out=False)
    features = columns.set_output(transform="pandas").fit_transform(frame)
    assert features["room_mentions"].tolist() == features["n"].tolist() == [1, 0, 0]


@pytest.mark.parametrize("column", ["text", ["text"]], ids=str)
def test_features_are_named_in_a_frame(column):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"text": ["Nice room.", None]}, index=[8, 3])
    step = ("aspects", AspectFeatures(fitted("rabi"), mentions=True), column)
    columns = ColumnTransformer([step], verbose_feature_names_out=False)
    features = columns.set_output(transform="pandas").fit_transform(frame)
    assert list(features.columns) == [*SEEDS, *(f"{aspect}_mentions" for aspect in SEEDS)]
    assert features["room_mentions"].to_dict() == {8: 1, 3: 0}
