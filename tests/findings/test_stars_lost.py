"""Stars lost: within entities, on the scale, with an interval that holds."""

import numpy as np
import pytest

import fastaspect as fa
from fastaspect.analysis.findings.stars_lost import Regression, Stars, room_sums, stars_lost
from tests.findings.planted import keyword_findings, keyword_texts, rows_of


def lost(said, stars, entities):
    everyone, columns = np.ones(len(stars), bool), list(map(np.flatnonzero, said.T))
    own = Stars.of(stars, entities.astype(np.uint64), ~everyone)
    sums = room_sums(columns, own, everyone, 0 * entities, 1)
    return stars_lost(Regression.of(columns, own, everyone), sums)


def test_the_regression_is_least_squares_with_a_level_for_each_entity():
    random = np.random.default_rng(0)
    entities = random.integers(4, size=20_000)
    said = random.random((20_000, 3)) < 0.1 + 0.15 * entities[:, None]
    stars = 4 - entities / 2 - said @ [1, 0.5, -1] + random.normal(0, 1, len(said))
    stars[::7], counted = np.nan, random.random(len(said)) < 0.9
    used = counted & ~np.isnan(stars)
    slopes = np.linalg.lstsq(np.c_[said, np.eye(4)[entities]][used], stars[used], rcond=None)[0]
    own = Stars.of(stars, entities.astype(np.uint64), np.zeros(len(stars), bool))
    costs, _ = Regression.of(list(map(np.flatnonzero, said.T)), own, counted).costs()
    np.testing.assert_allclose(costs, -slopes[:3], atol=2e-3)


def test_the_interval_covers_the_planted_loss_though_those_who_complain_vary_more():
    random, covered = np.random.default_rng(0), []
    for _ in range(300):
        entities = random.integers(3, size=600)
        said = random.random((600, 1)) < 0.1
        stars = (
            5 - (random.random(600) < 0.2 * entities) - said[:, 0] * random.integers(4, size=600)
        )
        found = lost(said, stars.astype(float), entities)
        covered.append(found.lower[0, 0] <= 0.1 * 1.5 <= found.upper[0, 0])
    assert 0.86 <= np.mean(covered) <= 0.96


def test_entities_with_one_review_each_still_have_a_cost():
    said = np.arange(400)[:, None] % 4 == 0
    assert lost(said, 5 - 2.0 * said[:, 0], np.arange(400)).stars == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_no_group_is_lifted_above_the_scale(seed):
    random = np.random.default_rng(seed)
    texts, entities = keyword_texts(300, seed, bad_room=0.5, bad_food=0.5), np.arange(300) % 3
    complaints = np.array([text.count("bad") for text in texts])
    stars = np.where(entities == 0, 5 - (random.random(300) < 0.1), 5 - 2 * complaints)
    found = keyword_findings(
        texts, stars, entities, columns={"shop": random.integers(40, size=300)}
    )
    for name, groups in ("entity", entities), ("shop", found._analysed.corpus.columns["shop"]):
        summary = found.summary(name)
        for group in set(groups):
            rows, mean = rows_of(summary, **{name: group}), stars[np.equal(groups, group)].mean()
            assert mean + sum(row["stars_lost"] for row in rows) <= 5 + 1e-9
            assert all(
                r["stars_lost_lower"] <= r["stars_lost"] <= r["stars_lost_upper"] for r in rows
            )
            assert mean + max(row["stars_lost_upper"] for row in rows) <= 5 + 1e-9


def test_a_reversed_scale_is_turned_round_and_stars_that_say_nothing_are_not():
    texts = keyword_texts(300, bad_room=0.3, good_food=0.5)
    stars = np.array([2 if "bad" in text else 9 for text in texts])
    right, wrong = (
        keyword_findings(texts, own, scale=(0, 10)).summary() for own in (stars, 10 - stars)
    )
    assert wrong.to_dict()["stars_lost"] == pytest.approx(right.to_dict()["stars_lost"])
    assert (right.remarks, "rated 0 are the happiest" in wrong.remarks[0]) == ([], True)
    unrelated = np.random.default_rng(0).permutation(stars)
    assert keyword_findings(texts, unrelated, scale=(0, 10)).summary().remarks == []


def test_partitions_notice_a_reversed_scale_too():
    dataframe, pandas = pytest.importorskip("dask.dataframe"), pytest.importorskip("pandas")
    partitioned = pytest.importorskip("fastaspect.dask")
    columns = {"text": ["Awful battery.", "Wonderful battery."] * 20, "stars": [5, 1] * 20}
    table = dataframe.from_pandas(pandas.DataFrame(columns), npartitions=3)
    summary = partitioned.summary(fa.GeneralRater(["battery"]), table, overall="stars")
    expected = fa.analyse(fa.Corpus.from_texts(*columns.values()), seeds=["battery"]).summary()
    assert summary.remarks == expected.remarks != []
    assert summary.to_dict()["stars_lost"] == pytest.approx(expected.to_dict()["stars_lost"])
