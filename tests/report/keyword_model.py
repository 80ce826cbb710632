"""A model whose answers can be worked out by eye, and a way to read what a report holds."""

import base64
import gzip
import json
import re
from itertools import count as counter

import numpy as np

import fastaspect as fa
from fastaspect._utils.arrays import divide
from fastaspect.corpus.access import content_of
from fastaspect.models.base.estimator import Estimator
from fastaspect.models.base.results import EntityStars, EvidenceArrays
from fastaspect.report import write_report

_BOOKINGS = counter()
STARS = {"good": 5.0, "bad": 1.0}


class KeywordModel(Estimator):
    """Gives the room 5 stars for "good room", 1 for "bad room", and 3 if there is neither.

    Its evidence is the whole sentence.
    """

    def _fit(self, training):
        return training.setting.aspects

    def _find_evidence(self, aspects, content, overall):
        pattern = re.compile(rf"(good|bad) ({'|'.join(map(re.escape, aspects))})(?!\d)")
        found = [
            (row, *sentence.span(), aspects.index(match[2]), STARS[match[1]])
            for row, text in enumerate(content.texts)
            for sentence in re.finditer(r"[^.\s][^.\n]*\.?", text)
            for match in pattern.finditer(sentence[0])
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


def data_of(path, part="data"):
    """`part` may also be "store", which is None in a page that holds no reviews."""
    text = re.search(
        f'<script id="{part}" type="application/gzip">([^<]*)', path.read_text("utf-8")
    )[1]
    return json.loads(gzip.decompress(base64.b64decode(text))) if text else None


def all_text_of(path):
    parts = [data_of(path), data_of(path, "store")]
    return path.read_text("utf-8").partition("<body>")[2].partition("<script")[0] + json.dumps(
        parts, ensure_ascii=False
    )


def reviews(count, **counts):
    """`count` texts. With bad_room=3, three of them, evenly spread, say that the room is bad."""

    def text(row):
        said = [name for name, n in counts.items() if row * n % count < n]
        lines = [f"We had a really {name.replace('_', ' ')} on visit {row}." for name in said]
        return " ".join([*lines, f"Booking {next(_BOOKINGS)}."])

    return [text(row) for row in range(count)]


def corpus_of(entities, stars=True, **columns):
    """From each entity's texts. A bad room costs two stars, and bad food one."""
    texts = [text for own in entities.values() for text in own]
    overall = [5 - 2 * ("bad room" in text) - ("bad food" in text) for text in texts]
    names = [name for name, own in entities.items() for _ in own]
    return fa.Corpus.from_texts(texts, overall if stars else None, names, **columns)


def inns(**columns):
    """Ash has good rooms and bad food, Birch the reverse, and Cédar one glowing review."""
    entities = {
        "Ash": reviews(60, good_room=50, bad_food=40),
        "Birch": reviews(60, bad_room=30, good_food=45),
        "Cédar": reviews(1, good_room=1),
    }
    return corpus_of(entities, **columns)


def many_languages():
    """Complaints about a room in four languages, and an empty review."""
    said = {
        "Huone oli todella likainen eikä henkilökunta ollut ystävällistä päivänä {}.": 12,
        "La chambre était vraiment très sale. Nous y sommes restés {} nuits.": 5,
        "房间非常脏。我们住了{}天。": 4,
        "The room was really very dirty. We stayed for {} nights.": 3,
        "": 1,
    }
    texts = [text.format(number) for text, count in said.items() for number in range(count)]
    return fa.Corpus.from_texts(texts, language="auto")


def days(first, span, count):
    """`count` dates, evenly over `span` days."""
    return np.datetime64(first) + np.arange(count) * span // count


def sentences(profile, kind):
    return [finding[1] for finding in profile["findings"].get(kind, [])]
