import numpy as np
import pytest

import fastaspect as fa
from tests.support import ALL_METHODS, SEEDS, fitted, sample
from tests.topics.reviews import FINNISH, texts_of

pandas = pytest.importorskip("pandas")
dataframe = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")
partitioned = pytest.importorskip("fastaspect.dask")


@pytest.fixture(scope="module", autouse=True)
def cluster():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, **options) as local, distributed.Client(local):
        yield


def table_of(corpus, n_partitions):
    columns = {"text": corpus.texts, "overall": corpus.overall, "hotel": corpus.entities}
    frame = pandas.DataFrame(columns | corpus.aspect_ratings)
    return dataframe.from_pandas(frame, npartitions=n_partitions)


@pytest.mark.parametrize("method", ALL_METHODS)
def test_any_model_rates_partitions_as_it_rates_the_whole(method):
    model, table = fitted(method), table_of(sample(), 3)
    columns = {"overall": "overall", "entity": "hotel"}
    reviews = partitioned.rate_reviews(model, table, **columns).compute()
    np.testing.assert_array_equal(reviews[list(SEEDS)], model.predict(sample()))
    entities = partitioned.rate_entities(model, table, **columns)
    pandas.testing.assert_frame_equal(
        entities.to_pandas(), model.rate_entities(sample()).to_pandas()
    )


@pytest.mark.parametrize("method", ["general", "clause"])
def test_findings_on_partitions_are_those_of_one_machine(method):
    # The copies lie in another partition than their originals.
    corpus = fa.Corpus.concat([sample(), sample()[:30]])
    columns = {"text": corpus.texts, "stars": corpus.overall, "hotel": corpus.entities}
    columns |= {"at": corpus.dates, "floor": np.arange(len(corpus)) % 2}
    table = dataframe.from_pandas(pandas.DataFrame(columns), npartitions=4)
    whole = fa.Corpus.from_texts(
        *list(columns.values())[:3], dates=corpus.dates, columns={"floor": columns["floor"]}
    )
    model, names = fitted(method), {"overall": "stars", "entity": "hotel"}
    found = fa.analyse(whole, model=model)
    expected = found.opinions().to_pandas()
    assert expected["theme"].notna().any()
    assert expected["repeated"].any()
    opinions = partitioned.opinions(model, table, date="at", **names).compute()
    opinions = opinions.reset_index(drop=True)
    pandas.testing.assert_frame_equal(opinions, expected.astype(opinions.dtypes))
    for by in None, ["entity", "quarter", "floor"]:
        summary = partitioned.summary(model, table, by=by, date="at", **names)
        pandas.testing.assert_frame_equal(summary.to_pandas(), found.summary(by).to_pandas())
    with pytest.raises(fa.InputError, match="needs date="):
        partitioned.summary(model, table, by="month")


def test_the_accurate_network_gives_the_results_of_one_machine():
    corpus = fa.Corpus.concat([sample()[:150], sample()[:10]])
    corpus = fa.Corpus.from_texts(corpus.texts, corpus.overall, corpus.entities)
    model, table = fa.GeneralRater(SEEDS, network="accurate"), table_of(corpus, 3)
    names = {"overall": "overall", "entity": "hotel"}
    reviews = partitioned.rate_reviews(model, table, **names).compute()
    np.testing.assert_array_equal(reviews[list(SEEDS)], model.predict(corpus))
    assert not np.array_equal(model.predict(corpus), fa.GeneralRater(SEEDS).predict(corpus))
    found = fa.analyse(corpus, model=model)
    expected = found.opinions().to_pandas()
    assert found.network == "accurate"
    assert expected["theme"].notna().any()
    opinions = partitioned.opinions(model, table, **names).compute().reset_index(drop=True)
    pandas.testing.assert_frame_equal(opinions, expected.astype(opinions.dtypes), check_exact=True)
    summary = partitioned.summary(model, table, **names).to_pandas()
    pandas.testing.assert_frame_equal(summary, found.summary().to_pandas())


@pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")
def test_each_review_keeps_its_language_across_partitions():
    texts = texts_of({"It is all far too slow.": 4}) + [FINNISH.format(row) for row in range(5)]
    texts += texts_of({"Tout est beaucoup trop lent.": 12}, "fr")
    table = dataframe.from_pandas(pandas.DataFrame({"text": texts}), npartitions=5)
    model = fa.GeneralRater(["speed"])
    found = fa.analyse(fa.Corpus.from_texts(texts, language="auto"), model=model)
    opinions = partitioned.opinions(model, table, language="auto").compute().reset_index(drop=True)
    assert (opinions["theme"] == "trop lent").sum() == 16
    pandas.testing.assert_frame_equal(
        opinions, found.opinions().to_pandas().astype(opinions.dtypes)
    )
    summary = partitioned.summary(model, table, language="auto").to_pandas()
    pandas.testing.assert_frame_equal(summary, found.summary().to_pandas())


@pytest.mark.parametrize("model", [fa.RABI, fa.RA])
def test_summed_counts_give_the_model_of_one_machine(model):
    planted = fa.sample_corpus(2000, rated=0.4, as_text=True)
    corpus = planted.corpus
    overall = np.where(np.arange(2000) % 9, corpus.overall, np.nan)
    corpus = fa.Corpus.from_texts(corpus.texts, overall, corpus.entities, corpus.aspect_ratings)
    aspects = {aspect: aspect for aspect in planted.seeds}
    spread = partitioned.fit(model(planted.seeds), table_of(corpus, 11), aspects=aspects)
    alone = model(planted.seeds).fit(corpus)
    np.testing.assert_array_equal(spread.trace_, alone.trace_)
    np.testing.assert_allclose(spread.predict(corpus), alone.predict(corpus), atol=1e-6)
    assert spread.top_phrases("aspect_1") == alone.top_phrases("aspect_1")


def test_mistakes_are_named():
    with pytest.raises(fa.InputError, match="no column 'body'"):
        partitioned.rate_reviews(fitted("rabi"), table_of(sample(), 2), text="body")
    with pytest.raises(fa.InputError, match="only RABI"):
        partitioned.fit(fa.Lookup(), table_of(sample(), 2))
