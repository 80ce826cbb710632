"""A model whose answers can be worked out by eye, and a way to read what a report holds."""

import json
import re

import numpy as np

import fastaspect as fa
from fastaspect._utils.arrays import divide
from fastaspect.corpus.access import content_of
from fastaspect.models.base.estimator import Estimator
from fastaspect.models.base.results import EntityStars, EvidenceArrays
from fastaspect.report import write_report

STARS = {"good": 5.0, "bad": 1.0}


class KeywordModel(Estimator):
    """Gives the room 5 stars for "good room", 1 for "bad room", and 3 if there is neither."""

    def _fit(self, training):
        return training.setting.aspects

    def _find_evidence(self, aspects, content, overall):
        pattern = re.compile(rf"(good|bad) ({'|'.join(map(re.escape, aspects))})(?!\d)")
        found = [
            (row, *match.span(), aspects.index(match[2]), STARS[match[1]])
            for row, text in enumerate(content.texts)
            for match in pattern.finditer(text)
        ]
        table = np.array(found, np.int64).reshape(-1, 5)
        stars = table[:, 4].astype(float)
        return EvidenceArrays(
            table[:, 0], table[:, 1:3], table[:, 3], stars, stars * 0 + 1, stars - 3
        )

    def _entity_terms(self, aspects, corpus, overall):
        evidence = self._find_evidence(aspects, content_of(corpus), overall)
        sums, mentions = np.zeros((2, len(corpus), len(aspects)))
        np.add.at(sums, (evidence.reviews, evidence.aspects), evidence.stars)
        np.add.at(mentions, (evidence.reviews, evidence.aspects), 1)
        return np.stack([sums, mentions], axis=1), mentions.astype(np.int64)

    def _rate(self, aspects, corpus, overall):
        terms, mentions = self._entity_terms(aspects, corpus, overall)
        return divide(terms[:, 0], mentions, 3), mentions

    def _entity_stars(self, aspects, sums, reviews):
        stars = divide(sums[:, 0], sums[:, 1], 3)
        return EntityStars(stars, stars - 0.5, stars + 0.5)

    def _top_words(self, aspects, aspect, n, role):
        return [aspects[aspect]] if role == "head" else list(STARS)

    _top_phrases = _pack = _unpack = None


def written(folder, corpus, aspects=("room", "food"), model=None, **options):
    model = model or KeywordModel({aspect: ["word"] for aspect in aspects}).fit(corpus)
    write_report(model, corpus, folder / "report.html", **options)
    return folder / "report.html"


def data_of(path):
    page = path.read_text(encoding="utf-8")
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page, re.DOTALL)[1])


def inns(**changes):
    """Room and food: Ash 5 and 1, Birch 1 and 5, Cedar 3 and not mentioned."""
    columns = {
        "texts": [
            "A good room, but bad food.",
            "Another good room.",
            "We had a bad room and good food.",
            "First a good room.",
            "Then a bad room.",
        ],
        "overall": [4, 5, 2, 4, 2],
        "entities": ["Ash", "Ash", "Birch", "Cédar", "Cédar"],
    }
    return fa.Corpus.from_texts(**columns | changes)


INN_PERIODS = ["2025-Q1", "2024-Q4", None, "2024-Q4", "2025-Q1"]
