"""What ClauseRater promises beyond the contract of every model."""

from functools import cache

import numpy as np
import pytest

import fastaspect as fa
from fastaspect.corpus.access import content_of, entity_groups
from fastaspect.corpus.repeats import fingerprints, first_copies
from fastaspect.metrics import entity_means, rmse
from fastaspect.models.clause import evidence, fitting, network, trainer, vocabulary
from fastaspect.models.clause.folds import make_folds
from tests.support import SEEDS, read_hotels, read_members, rebuilt, sample, write_members

pytestmark = pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")


@cache
def planted():
    """The truth, then training and test reviews of different entities."""
    truth = fa.sample_corpus(3600, n_entities=200, as_text=True)
    training = entity_groups(truth.corpus)[1] % 2 == 0
    return truth, truth.corpus[training], truth.corpus[~training]


@cache
def hotel_model():
    return fa.load_pretrained("hotels")


def labelled(corpus, count):
    kept = np.arange(len(corpus)) < count
    ratings = {name: np.where(kept, stars, np.nan) for name, stars in corpus.aspect_ratings.items()}
    return rebuilt(corpus, aspect_ratings=ratings)


@pytest.mark.parametrize(
    ("small", "large"), [(10**9, 10**9), (0, 10**9), (0, 0)], ids=["five folds", "one", "replicas"]
)
def test_labels_help_from_none_to_all(monkeypatch, small, large):
    monkeypatch.setattr(fitting, "_SMALL", small)
    monkeypatch.setattr(fitting, "_LARGE", large)
    truth, train, test = planted()
    scores = []
    for count in 0, 200, len(train):
        corpus = labelled(train, count)
        scores.append(fa.ClauseRater(truth.seeds).fit(corpus).score(test))
        baseline = fa.Lookup if count else fa.Overall
        assert scores[-1] > baseline(truth.seeds).fit(corpus).score(test)
    assert scores == sorted(scores)


def test_a_given_bias_is_used_until_labels_outweigh_it():
    truth, train, test = planted()
    bias = dict(zip(truth.seeds, [0.5, 0, -0.5], strict=True))

    def gaps(count):
        model = fa.ClauseRater(truth.seeds, bias=bias).fit(labelled(train, count))
        return test.overall.mean() - model.predict(test).mean(axis=0)

    np.testing.assert_allclose(gaps(0), list(bias.values()), atol=0.1)
    np.testing.assert_allclose(gaps(len(train)), list(fa.rating_bias(test).values()), atol=0.1)


def test_a_huge_corpus_is_trained_on_for_a_few_epochs_only(monkeypatch):
    monkeypatch.setattr(fitting, "_SMALL", 0)
    truth, train, _ = planted()

    def epochs():
        steps = []
        fa.ClauseRater(truth.seeds, callback=steps.append).fit(train)
        return len(steps)

    assert epochs() > 3
    monkeypatch.setattr(fitting, "_MOST_TRAINING_TOKENS", 1000)
    assert epochs() == 3


def test_n_jobs_changes_nothing_on_the_path_of_large_corpora(monkeypatch):
    # One fold, two replicas and no lexicon, with many shards of rows and of reviews.
    monkeypatch.setattr(fitting, "_SMALL", 0)
    monkeypatch.setattr(fitting, "_LARGE", 0)
    monkeypatch.setattr(trainer, "_SHARD_ROWS", 100)
    monkeypatch.setattr(trainer, "_ROUND_WORK", 20_000)
    monkeypatch.setattr(vocabulary, "_BLOCK", 50)
    for module in network, evidence, trainer:
        monkeypatch.setattr(module, "step_size", lambda width: 5000)
    truth, train, test = planted()

    def results(n_jobs):
        columns = train.texts, train.overall, train.entities, train.aspect_ratings
        corpus = fa.Corpus.from_texts(*columns, n_jobs=n_jobs)
        model = fa.ClauseRater(truth.seeds, max_iter=3, n_jobs=n_jobs).fit(corpus)
        entities = model.rate_entities(test).to_dict()
        return model.trace_, model.predict(test), entities, model.explain(test[:400])

    np.testing.assert_equal(results(3), results(1))


def test_intervals_cover_unseen_entities():
    truth, train, test = planted()
    ratings = fa.ClauseRater(truth.seeds).fit(train).rate_entities(test)
    means = entity_means(test, ratings.aspects)
    assert 0.85 < np.mean((ratings.lower <= means) & (means <= ratings.upper)) < 0.99


def test_intervals_widen_with_few_reviews_or_mentions():
    texts = ["The internet was okay."] * 44 + ["We came in May."] * 4
    entities = ["many"] * 40 + ["few"] * 4 + ["silent"] * 4
    ratings = hotel_model().rate_entities(fa.Corpus.from_texts(texts, [3] * 48, entities))
    many, few, silent = (ratings.upper - ratings.lower)[:, ratings.aspects.index("business")]
    assert many < few < silent


def test_the_overall_rating_is_predicted_on_its_own_scale_from_the_text_alone():
    truth, train, test = planted()
    model = fa.ClauseRater(truth.seeds).fit(
        rebuilt(train, overall=train.overall * 2, scale=(2, 10))
    )
    predicted = model.predict_overall(test)
    assert rmse(predicted, test.overall * 2) < 0.9 * np.std(test.overall * 2)
    assert np.array_equal(predicted, model.predict_overall(rebuilt(test, overall=None)))


@pytest.mark.filterwarnings("error")
def test_aspect_ratings_alone_are_enough():
    truth, train, test = planted()
    train, test = rebuilt(train, overall=None), rebuilt(test, overall=None)
    lookup = fa.Lookup(truth.seeds).fit(train)
    assert fa.ClauseRater(truth.seeds).fit(train).score(test) > 0.9 * lookup.score(test)


def test_the_lexicon_knows_words_that_the_corpus_lacks():
    corpus = fa.Corpus.from_texts(["The room. The staff. The location."] * 20)
    reviews = fa.Corpus.from_texts(["The room was superb.", "The room was filthy."])
    with pytest.warns(fa.FastaspectWarning, match="no ratings at all"):
        superb, filthy = fa.ClauseRater(SEEDS).fit(corpus).predict(reviews)[:, 0]
    assert superb > filthy + 1
    with pytest.raises(fa.InputError, match="no overall or aspect ratings, and lexicon=False"):
        fa.ClauseRater(SEEDS, lexicon=False).fit(corpus)


@pytest.mark.parametrize(
    ("seed", "text"),
    [
        ("Front Desks", "At the front desk."),
        ("child", "Fine for children."),
        ("value for money", "Such value for money."),
    ],
)
def test_seeds_match_in_any_number_and_length(seed, text):
    corpus = fa.Corpus.from_texts(
        [text, "The room, at the front.", "A desk for us."] * 30, [4] * 90
    )
    model = fa.ClauseRater({"wanted": [seed], "room": ["room"]}, lexicon=False).fit(corpus)
    assert model.rate_reviews(corpus[:3]).mentions.tolist() == [[1, 0], [0, 1], [0, 0]]


@pytest.mark.parametrize(
    ("language", "room", "staff", "good", "bad"),
    [
        ("fr", "Chambre", "Équipe", "agréable", "décevante"),
        ("ru", "Номер", "Персонал", "отличный", "ужасный"),
        ("el", "Δωμάτιο", "Προσωπικό", "υπέροχο", "χάλια"),
        ("zh", "房间", "服务", "干净", "糟糕"),
    ],
)
def test_other_languages(language, room, staff, good, bad):
    if language == "zh":
        pytest.importorskip("jieba")
    cases = [(good, good, 5), (good, bad, 3), (bad, good, 3), (bad, bad, 1)] * 50
    texts = [f"{room} {first}! {staff} {second}!" for first, second, _ in cases]
    corpus = fa.Corpus.from_texts(texts, [stars for *_, stars in cases], language=language)
    model = fa.ClauseRater({"room": [room.upper()], "staff": [staff.lower()]}).fit(corpus)
    (good_room, bad_staff), (bad_room, good_staff) = model.predict(corpus[1:3])
    assert good_room > bad_room + 0.5
    assert good_staff > bad_staff + 0.5


def test_max_features_bounds_the_model():
    model = fa.ClauseRater(SEEDS, max_features=200, lexicon=False).fit(sample())
    assert 150 < len(model._fitted.state.network.vocabulary) < 220


@pytest.mark.parametrize("several", [True, False])
def test_held_out_reviews_are_not_trained_on_and_entities_stay_together(several):
    groups = np.arange(6000, dtype=np.int32) % 300
    random = np.random.default_rng(0)
    folds = make_folds(np.ones((6000, 2)), groups, np.arange(6000), random, several=several)
    for train, held_out in folds:
        assert sorted([*train, *held_out]) == list(range(6000))
        assert len(set(groups[train]) & set(groups[held_out])) <= 2
    held_out = np.concatenate([fold.held_out for fold in folds])
    assert len(set(held_out)) == len(held_out)
    assert len(held_out) == 6000 if several else 0 < len(held_out) < 1500


@pytest.mark.parametrize("several", [True, False])
def test_no_copy_of_a_held_out_text_is_trained_on(several):
    corpus = fa.Corpus.concat([sample()] * 3)
    originals = first_copies(fingerprints(content_of(corpus).tokens()))
    truth, texts = np.ones((len(corpus), 2)), np.array(corpus.texts)
    for fold in make_folds(truth, None, originals, np.random.default_rng(0), several=several):
        assert 0 < len(fold.held_out) < len(fold.train)
        assert not set(texts[fold.train]) & set(texts[fold.held_out])


@pytest.mark.parametrize(
    ("name", "value"),
    [("pairs", 10**6), ("pairs", 0), ("constants", 0), ("dense", np.inf), ("noise", -1)],
)
def test_values_that_a_kernel_relies_on_are_checked(tmp_path, name, value):
    fa.ClauseRater(SEEDS, max_iter=1).fit(sample()).save(path := tmp_path / "model.npz")
    header, members = read_members(path)
    members[name].flat[0] = value
    write_members(path, header, members)
    with pytest.raises(fa.FileFormatError, match=name):
        fa.load(path)


def test_the_hotel_model_reads_contrast_and_negation():
    text = "The location is perfect, but the staff were not helpful. The bed was comfortable."
    clauses = hotel_model().explain(fa.Corpus.from_texts([text]))[0]
    assert [(clause.aspect, clause.rating > 3) for clause in clauses] == [
        ("location", True),
        ("front_desk", False),
        ("room", True),
    ]


def test_the_hotel_model_names_its_aspects_well():
    model = hotel_model()
    assert {"wifi", "internet", "wi-fi"} <= set(model.top_words("business", 15))
    assert {"rude", "unhelpful"} <= set(model.top_words("front_desk", role="modifier"))
    ratings = {phrase[:2]: phrase.rating for phrase in model.top_phrases("front_desk", 30)}
    assert ratings["staff", "rude"] < 2 < 4 < ratings["staff", "friendly"]


def test_the_hotel_model_on_unseen_hotels(data_dir):
    test = read_hotels(data_dir, "test")
    ratings = hotel_model().rate_entities(test)
    assert -hotel_model().score(test) < 0.677
    assert rmse(ratings.ratings, entity_means(test, ratings.aspects)) < 0.226
