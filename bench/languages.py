"""The general model outside English: protocol D on translations, native reviews, and telling
languages apart.

python -m bench.languages

Italian has no test file, so hotels-it.txt is a model-written translation of the hotels'.
"""

import csv
import lzma
import warnings
from pathlib import Path

import numpy as np

import fastaspect as fa
from bench.chinese import read_dianping
from bench.common import print_table
from fastaspect._utils.arrays import Floats
from fastaspect.analysis.opinion_scores import found_signs, measures
from fastaspect.models.general.encoder import Encoder
from fastaspect.text import tokenize
from fastaspect.text.languages import NAMES
from training.data import data_dir
from training.scoring import Labelled, labelled

NETWORKS, DOMAINS = ["accurate", "fast"], ["hotels", "laptops"]
TRANSLATED = ["de", "es", "fr", "id", "nl", "pt", "ru", "tr", "zh"]
LACKING = ["ar", "hi", "ja", "ko", "th", "vi"]
NATIVE, _NATIVE_TEXTS = ["restaurants-de", "hotels-pt", "hotels-id"], 500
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


def _translated(domain: str, language: str) -> list[str]:
    """The sentences of the domain's dev file."""
    if language == "it":
        return Path(__file__).with_name(f"{domain}-it.txt").read_text("utf-8").splitlines()
    name = f"{domain}/dev" if language == "en" else f"languages/{domain}-{language}"
    return [row["text"] for row in _rows(f"opinions/{name}.csv.xz")]


def scores(data: Labelled, language: str, network: str) -> dict[str, float]:
    """With the English seeds. `language` is the corpus's."""
    corpus = fa.Corpus.from_texts(data.texts, language=language)
    return measures(found_signs(fa.GeneralRater(data.seeds, network=network), corpus), data.signs)


def protocol_d(domains: list[str], language: str, given: str, network: str) -> float:
    def data(domain: str) -> Labelled:
        english = labelled(domain, "dev")
        if language in TRANSLATED:
            rows = _rows(f"opinions/languages/{domain}-{language}.csv.xz")
            english = english._replace(opinions={a: [r[a] for r in rows] for a in english.seeds})
        return english._replace(texts=_translated(domain, language))

    return float(np.mean([scores(data(d), given, network)["opinion_f1"] for d in domains]))


def translations() -> None:
    def row(domains: list[str], code: str) -> list[float]:
        return [protocol_d(domains, code, given, n) for given in (code, "auto") for n in NETWORKS]

    english, others = row(DOMAINS, "en"), [row(DOMAINS, code) for code in TRANSLATED]
    rows = [
        ["English", *english],
        *([NAMES[c], *own] for c, own in zip(TRANSLATED, others, strict=True)),
    ]
    rows.append(["Mean of the nine", *(mean := np.mean(others, axis=0))])
    rows.append(["Behind the fast network's English", *(english[1] - mean)])
    rows += [[f"{NAMES[code]}, hotels alone", *row(["hotels"], code)] for code in ("en", "it")]
    header = ["", *NETWORKS, *(f"{network}, auto" for network in NETWORKS)]
    print_table("Hotels and laptops: opinion F1", header, rows)


def native(name: str) -> Labelled:
    whole = labelled(name, "test", "native")
    return whole.take(range(min(len(whole.texts), _NATIVE_TEXTS)))


def native_texts() -> None:
    rows = [
        [name, network, *own.values(), scores(native(name), "auto", network)["opinion_f1"]]
        for name in NATIVE
        for network in NETWORKS
        for own in [scores(native(name), name[-2:], network)]
    ]
    print_table("Written in the language", ["", "", *MEASURES, "Opinion F1, auto"], rows)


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
        for network in NETWORKS:
            found = found_signs(fa.GeneralRater(given, network=network), corpus)
            rows.append([f"{name}, {network}", *measures(found, truth).values()])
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
    for code in ["en", *TRANSLATED, "it", *LACKING]:
        texts = [text for d in DOMAINS[: 2 - (code == "it")] for text in _translated(d, code)]
        tokens = tokenize(texts, "auto")
        is_read = state.read(tokens, Encoder(state.weights)).readable
        rows.append([NAMES[code], np.mean(tokens.languages == code), is_read.mean()])
    print_table("Single sentences", ["", "Recognised", "Read"], rows)


def main() -> None:
    warnings.simplefilter("ignore", fa.FastaspectWarning)
    translations()
    native_texts()
    chinese()
    broker()
    identification()


if __name__ == "__main__":
    main()
