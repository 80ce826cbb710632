"""Reviews of a made-up laptop, put together from sentences whose meaning is known."""

from dataclasses import replace

import numpy as np

import fastaspect as fa
from fastaspect.corpus.access import assemble, content_of, details_of
from tests.report.keyword_model import KeywordModel

SEEDS = ["battery", "screen", "keyboard"]
COMPLAINTS = {
    "battery": ["The battery drains too fast.", "Terrible battery, it drains in an hour."],
    "screen": ["The screen flickers horribly.", "Sadly the awful screen flickers all day."],
    "keyboard": ["The keyboard is awful and sticky.", "I hate the sticky keyboard."],
}
PRAISE = ["The screen is wonderfully bright.", "Lovely keyboard.", "Excellent battery life."]
FIRST_DAY = np.datetime64("2024-03-01")


def reviews(count, chances, seed=0, costs=None, **columns):
    """A corpus in which each aspect has complaints with its chance, or with each review's."""
    random = np.random.default_rng(seed)
    said = {aspect: random.random(count) < chance for aspect, chance in chances.items()}
    texts = [
        " ".join(
            [f"Order {row}.", PRAISE[row % 3] * int(random.random() < 0.5)]
            + [COMPLAINTS[aspect][row % 2] for aspect in said if said[aspect][row]]
        )
        for row in range(count)
    ]
    stars = None
    if costs:
        stars = 4.7 - sum(cost * said[aspect] for aspect, cost in costs.items())
        stars = (stars + random.normal(0, 0.1, count)).clip(1, 5)
    return fa.Corpus.from_texts(texts, stars, **columns)


def analysed(*arguments, **options):
    return fa.analyse(reviews(*arguments, **options), seeds=SEEDS)


def rows_of(table, **wanted):
    columns = table.to_dict()
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return [row for row in rows if wanted.items() <= row.items()]


def keyword_findings(texts, stars=None, entities=None, details=None, **columns):
    """Findings whose opinions are planted: "bad room" is a complaint, and "good food" is praise.

    `details` are what a reader would have found in the files.
    """
    corpus = fa.Corpus.from_texts(texts, stars, entities, **columns)
    if details:
        parts = content_of(corpus), corpus.overall, corpus.entities, None, corpus.scale, None
        corpus = assemble(*parts, replace(details_of(corpus), **details))
    return fa.analyse(corpus, model=KeywordModel({"room": ["a"], "food": ["b"]}).fit(corpus))


def keyword_texts(count, seed=0, **chances):
    """Distinct texts. With bad_room=0.2, about a fifth of them complain of the room."""
    random = np.random.default_rng(seed)
    said = {name: random.random(count) < chance for name, chance in chances.items()}
    return [
        " ".join([f"Visit {row}."] + [f"A {n.replace('_', ' ')}." for n in said if said[n][row]])
        for row in range(count)
    ]
