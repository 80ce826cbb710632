"""The general model outside English: protocol D on translations, native reviews, and telling
languages apart.

python -m bench.languages
"""

import csv
import lzma
import warnings

import numpy as np

import fastaspect as fa
from bench.chinese import read_dianping
from bench.common import print_table
from fastaspect._utils.arrays import Floats
from fastaspect.analysis.opinion_scores import found_signs, measures
from fastaspect.corpus.labels import Labels
from fastaspect.models.general.encoder import Encoder
from fastaspect.text import tokenize
from fastaspect.text.languages import NAMES
from training.data import data_dir
from training.scoring import labelled

LANGUAGES, DOMAINS = ["en", "de", "es", "fr", "pt", "ru", "zh"], ["hotels", "laptops"]
LACKING = ["ar", "hi", "id", "ja", "ko", "nl", "th", "tr", "vi"]
MEASURES = ["Aspect F1", "Polarity", "Opinion F1", "Complaint F1"]
# For the groups of ASAP's columns.
ASAP_SEEDS = {
    "location": ["location", "station", "nearby"],
    "service": ["service", "waiter", "queue"],
    "price": ["price", "cheap", "discount"],
    "environment": ["atmosphere", "decor", "clean"],
    "dish": ["food", "taste", "portion"],
}


def _rows(name: str) -> list[dict[str, str]]:
    path = data_dir() / name
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def _translated(domain: str, language: str) -> list[dict[str, str]]:
    name = f"{domain}/dev" if language == "en" else f"languages/{domain}-{language}"
    return _rows(f"opinions/{name}.csv.xz")


def protocol_d(language: str, given: str) -> Floats:
    """The four measures, with the English seeds. `given` is the corpus's `language`."""
    scores = []
    for domain in DOMAINS:
        rows, seeds = _translated(domain, language), labelled(domain, "dev").seeds
        truth = Labels.of({a: [row[a] for row in rows] for a in seeds}, list(seeds), len(rows))
        corpus = fa.Corpus.from_texts([row["text"] for row in rows], language=given)
        found = found_signs(fa.GeneralRater(seeds), corpus)
        scores.append(list(measures(found, truth.signs).values()))
    return np.mean(scores, axis=0)


def translations() -> None:
    scores = np.array(
        [[*protocol_d(code, code), protocol_d(code, "auto")[2]] for code in LANGUAGES]
    )
    scores = np.column_stack([scores, scores[0, 2] - scores[:, 2]])
    rows = [[NAMES[code], *own] for code, own in zip(LANGUAGES, scores, strict=True)]
    header = ["", *MEASURES, "Opinion F1, auto", "Behind English"]
    print_table(
        "Hotels and laptops", header, [*rows, ["Mean of the six", *scores[1:].mean(axis=0)]]
    )


def _asap() -> tuple[fa.Corpus, Floats]:
    """A group's label is the sign of the sum of its columns."""
    rows = [row for part in ("train", "dev", "test") for row in _rows(f"chinese/asap-{part}.csv")]
    truth = np.full((len(rows), len(ASAP_SEEDS)), np.nan)
    for place, row in enumerate(rows):
        for column, group in enumerate(ASAP_SEEDS):
            cells = [int(v) for name, v in row.items() if name.startswith(group) and v != "-2"]
            truth[place, column] = np.sign(sum(cells)) if cells else np.nan
    return fa.Corpus.from_texts([row["reviewbody"] for row in rows], language="zh"), truth


def chinese() -> None:
    dianping = read_dianping()
    signs = np.column_stack(list(dianping.aspect_ratings.values())) - 2
    seeds = {name: ASAP_SEEDS[name] for name in ("dish", "service", "environment")}
    rows = []
    for name, (corpus, truth), given in [
        ("ASAP", _asap(), ASAP_SEEDS),
        ("Dianping", (dianping, signs), seeds),
        ("Dianping, Chinese seeds", (dianping, signs), "restaurants-zh"),
    ]:
        rows.append([name, *measures(found_signs(fa.GeneralRater(given), corpus), truth).values()])
        if given != "restaurants-zh":
            rows.append(["  praise of everything", *measures(np.ones_like(truth), truth).values()])
    print_table("Chinese restaurant reviews", ["", *MEASURES], rows)


def broker() -> None:
    rows = _rows("exports/broker-three-languages.csv.xz")
    texts = [f"{row['title']}\n{row['text']}" for row in rows]
    meant, found = np.array([row["language"] for row in rows]), tokenize(texts, "auto").languages
    model, corpus = fa.GeneralRater("banks"), fa.Corpus.from_texts(texts, language="auto")
    is_read = model._opinions(fa.Corpus.from_texts(texts, language="auto")).readable
    stars, predicted = (
        np.array([float(row["rating"]) for row in rows]),
        model.predict_overall(corpus),
    )
    table = []
    for code in "fr", "en", "nl":
        own = meant == code
        errors = fa.metrics.rmse(predicted[own], stars[own]), stars[own].std()
        shares = np.mean(found[own] == code), np.mean(is_read[own])
        table.append([NAMES[code], int(own.sum()), *shares, *errors])
    header = ["", "Reviews", "Recognised", "Read", "RMSE of the stars", "RMSE of their own mean"]
    print_table("A broker's reviews", header, table)


def identification() -> None:
    rows, state = [], fa.GeneralRater("hotels")._fitted.state
    for code in LANGUAGES + LACKING:
        texts = [row["text"] for domain in DOMAINS for row in _translated(domain, code)]
        tokens = tokenize(texts, "auto")
        is_read = state.read(tokens, Encoder(state.weights)).readable
        rows.append([NAMES[code], np.mean(tokens.languages == code), is_read.mean()])
    print_table("Single sentences", ["", "Recognised", "Read"], rows)


def main() -> None:
    warnings.simplefilter("ignore", fa.FastaspectWarning)
    translations()
    chinese()
    broker()
    identification()


if __name__ == "__main__":
    main()
