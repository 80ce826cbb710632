"""False alarms on shuffled reviews, and planted changes and costs found again."""

import argparse
import copy
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

import fastaspect as fa
from bench.common import print_table
from fastaspect._utils.arrays import Mask
from fastaspect.analysis.analysed import Analysed
from fastaspect.corpus.access import assemble, content_of, details_of
from training.data import data_dir
from training.scoring import labelled

FILES = {
    "exports/bank-apps.csv.xz": "bank_name",
    "exports/smart-speaker.tsv": "variation",
    "general/reviews/insurance.csv.xz": "company",
}
FIRST_DAY = np.datetime64("2024-01-01")
# Pet insurance has no batteries, screens or keyboards, so all complaints on those are planted.
PLANTED = "battery", "screen", "keyboard"
SEEDS = [*PLANTED, "claims", "price", "service", "coverage", "website"]
USUAL, RAISED, POOL = 0.05, 0.15, 15_000
# Days, reviews a day, the raised days, and by how many days the date may be off.
PLANS = {
    "One day of 30, with 300 reviews a day": (30, 300, 1, 0),
    "From a date on, with 300 reviews a day": (30, 300, 10, 0),
    "From a date on, with 300 reviews since, 10 a day": (120, 10, 30, 7),
}


def relabelled(analysed: Analysed, entities: Any, dates: Any) -> fa.Findings:
    """The same opinions and themes, under other entities and dates."""
    corpus, changed = analysed.corpus, copy.copy(analysed)
    parts = content_of(corpus), corpus.overall, entities, None, corpus.scale, None
    vars(changed)["corpus"] = assemble(*parts, replace(details_of(corpus), dates=dates))
    return fa.Findings(changed)


def false_alarms(trials: int) -> Iterator[list[Any]]:
    random = np.random.default_rng(0)
    for name, entity in FILES.items():
        corpus = fa.read_reviews(data_dir() / name, entity=entity)
        found = fa.analyse(corpus)
        events = found.changes().to_dict()["event"].max(initial=0)
        real = [int(events), int(found.compare().to_dict()["differs"].sum())]
        entities, alarms = np.array(corpus.entities, object), np.zeros(2)
        for _ in range(trials):
            order = random.permutation(len(corpus))
            by_date = relabelled(found._analysed, entities, corpus.dates[order])
            by_entity = relabelled(found._analysed, entities[order], corpus.dates)
            alarms += len(by_date.changes()) > 0, by_entity.compare().to_dict()["differs"].any()
        yield [name, real[0], f"{alarms[0] / trials:.0%}", real[1], f"{alarms[1] / trials:.0%}"]


class Planter:
    """Adds sentences that people labelled as complaints on one aspect to real reviews."""

    def __init__(self) -> None:
        corpus = fa.read_reviews(data_dir() / "general/reviews/insurance.csv.xz")
        self.texts, self.random = list(dict.fromkeys(corpus.texts)), np.random.default_rng(0)
        data = labelled("laptops", "dev")
        signs = dict(zip(data.seeds, data.signs.T, strict=True))
        is_single = np.sum(~np.isnan(data.signs), axis=1) == 1
        texts = np.array(data.texts)
        self.complaints = {aspect: texts[is_single & (signs[aspect] < 0)] for aspect in PLANTED}

    def reviews(self, **chosen: Any) -> list[str]:
        """Each aspect comes with a mask of the reviews that are to complain of it."""
        count = len(next(iter(chosen.values())))
        texts = [self.texts[row] for row in self.random.choice(len(self.texts), count, False)]
        for aspect, mask in chosen.items():
            for row in np.flatnonzero(mask):
                texts[row] += "\n" + self.random.choice(self.complaints[aspect])
        return texts

    @cached_property
    def pool(self) -> tuple[Analysed, Mask]:
        """Reviews that are read once for all trials, and which of them have a planted complaint."""
        is_planted = np.arange(POOL) % 5 == 0
        corpus = fa.Corpus.from_texts(self.reviews(battery=is_planted))
        analysed = fa.analyse(corpus, seeds=SEEDS)._analysed
        _ = analysed.topics, analysed.quality
        return analysed, is_planted

    def finds_change(self, days: int, daily: int, raised: int, slack: int) -> tuple[bool, bool]:
        """Whether the change was found, and whether with its date."""
        start = days - raised if raised > 1 else int(self.random.integers(days))
        day, (analysed, is_planted) = np.repeat(np.arange(days), daily), self.pool
        chances = np.where((day >= start) & (day < start + raised), RAISED, USUAL)
        complains = self.random.random(len(day)) < chances
        # The reviews that are not drawn have no date, and so play no part.
        dates = np.full(POOL, "NaT", "datetime64[D]")
        for kind in True, False:
            own = day[complains == kind]
            rows = self.random.choice(np.flatnonzero(is_planted == kind), len(own), False)
            dates[rows] = FIRST_DAY + own
        found = relabelled(analysed, None, dates).changes().to_dict()
        periods = found["period"][(found["name"] == "battery") & (found["direction"] == "up")]
        errors = (periods.astype("datetime64[D]") - FIRST_DAY).astype(int) - start
        return len(errors) > 0, bool(np.any(np.abs(errors) <= slack))

    def orders_costs(self, count: int = 2000) -> bool:
        """The commonest complaint costs the least: 0.02, 0.08 and 0.2 stars in all."""
        aspects = self.random.permutation(PLANTED).tolist()
        masks = self.random.random((3, count)) < np.array([[0.2], [0.1], [0.1]])
        stars = 4.5 - [0.1, 0.8, 2.0] @ masks + self.random.normal(0, 0.5, count)
        texts = self.reviews(**dict(zip(aspects, masks, strict=True)))
        corpus = fa.Corpus.from_texts(texts, stars.round().clip(1, 5))
        ranked = fa.analyse(corpus, seeds=SEEDS).summary().to_dict()["aspect"].tolist()
        return [aspect for aspect in ranked if aspect in PLANTED] == aspects[::-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--planted", type=int, default=1000, help="trials of each planted change")
    arguments = parser.parse_args()
    trials, planted = range(arguments.trials), range(arguments.planted)
    header = "File", "Events", "Any, dates shuffled", "Differences", "Any, entities shuffled"
    print_table("False alarms", header, false_alarms(len(trials)))
    planter = Planter()
    rows = [
        [name, *map("{:.0%}".format, np.mean([planter.finds_change(*plan) for _ in planted], 0))]
        for name, plan in PLANS.items()
    ]
    rows.append(
        [
            "The order of three costs",
            f"{np.mean([planter.orders_costs() for _ in trials]):.0%}",
            None,
        ]
    )
    print_table("Planted effects", ["", "Found", "Found and dated"], rows)


if __name__ == "__main__":
    main()
