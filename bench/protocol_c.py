"""Protocol C: fit on a training file, and rate every review of its test file.

Prints ClauseRater beside every baseline, how often its intervals cover, and how well it finds a
sentence's aspects. The ridge regressions take a few minutes; --no-ridge leaves them out.
"""

import argparse
import ast
from collections import Counter
from typing import Any

import numpy as np

import fastaspect as fa
from bench.common import print_table
from bench.ridge import TextRidge
from fastaspect._utils.arrays import Floats, row_of_each
from fastaspect.corpus.access import ratings_table
from fastaspect.metrics import entity_means, rmse
from fastaspect.text import normalise_head, tokenize
from fastaspect.text.flat import FLAG_BITS
from training.data import data_dir
from training.rated import hotels, restaurants, without_ratings

SIZES = {"Under 30 reviews": (0, 30), "30 to 99": (30, 100), "100 or more": (100, np.inf)}
NO_RATINGS = "ClauseRater, no aspect ratings"


def fit_models(train: fa.Corpus, seeds: str, bias: dict[str, float]) -> dict[str, Any]:
    return {
        "Overall": fa.Overall(seeds).fit(train),
        "Overall − bias": fa.OverallMinusBias(seeds, bias=bias).fit(train),
        "Lookup": fa.Lookup(seeds).fit(train),
        NO_RATINGS: fa.ClauseRater(seeds).fit(without_ratings(train)),
        "The same, given the bias": fa.ClauseRater(seeds, bias=bias).fit(without_ratings(train)),
        "ClauseRater": fa.ClauseRater(seeds).fit(train),
    }


def print_errors(
    title: str, models: dict[str, Any], train: fa.Corpus, test: fa.Corpus, *, ridge: bool
) -> None:
    aspects, text_alone = list(train.aspect_ratings), without_ratings(test, overall=True)
    truth, entity_truth = ratings_table(test, aspects), entity_means(test, aspects)

    def row(name: str, reviews: Floats, entities: Floats, from_text: Floats) -> list[Any]:
        return [name, rmse(reviews, truth), rmse(entities, entity_truth), rmse(from_text, truth)]

    rows = [
        row(name, model.predict(test), model.rate_entities(test).ratings, model.predict(text_alone))
        for name, model in models.items()
    ]
    if ridge:
        peer = TextRidge(text_only=True).fit(train)
        reviews = peer.predict(test)
        entities = entity_means(test, aspects, reviews)
        rows.insert(3, row("TF-IDF and ridge", reviews, entities, peer.predict_from_text(test)))
    print_table(f"{title}, RMSE", ["Model", "Per review", "Per entity", "Text only"], rows)
    overall = rmse(models["ClauseRater"].predict_overall(test), test.overall)
    mean = rmse(np.full(len(test), train.overall.mean()), test.overall)
    print(f"\nThe overall rating from the text: {overall:.3f}; its training mean: {mean:.3f}")


def print_coverage(models: dict[str, Any], test: fa.Corpus) -> None:
    cases = {
        "ClauseRater": (models["ClauseRater"], test),
        "ClauseRater, text only": (models["ClauseRater"], without_ratings(test, overall=True)),
        NO_RATINGS: (models[NO_RATINGS], test),
    }
    rows = []
    for name, (model, corpus) in cases.items():
        rated, truth = model.rate_entities(corpus), entity_means(test, model.aspects_)
        covered, cells = (rated.lower <= truth) & (truth <= rated.upper), []
        for low, high in SIZES.values():
            chosen = ((low <= rated.reviews) & (rated.reviews < high))[:, None] & ~np.isnan(truth)
            half_width = (rated.upper - rated.lower)[chosen].mean() / 2
            cells.append(f"{covered[chosen].mean():.1%}, ±{half_width:.2f}")
        rows.append([name, *cells])
    print_table("Hotels, coverage and width of the 90% interval", ["Model", *SIZES], rows)


def labelled_sentences(aspects: list[str]) -> tuple[list[str], list[set[str]]]:
    """The ASQP development sentences, each with those of the aspects that it is labelled with."""
    texts, labels = [], []
    for line in (data_dir() / "asqp" / "rest16-dev.txt").read_text("utf-8").splitlines():
        text, quads = line.split("####")
        texts.append(text.replace(" '", "'").replace(" n't", "n't"))
        labels.append({quad[1].split()[0] for quad in ast.literal_eval(quads)} & set(aspects))
    return texts, labels


def seed_matches(texts: list[str], seeds: dict[str, list[str]]) -> list[Counter[str]]:
    tokens = tokenize(texts, "en")
    aspect_of = {normalise_head(word, "en"): name for name in seeds for word in seeds[name]}
    found: list[Counter[str]] = [Counter() for _ in texts]
    for row, code in zip(row_of_each(tokens.offsets), tokens.codes, strict=True):
        if aspect := aspect_of.get(normalise_head(tokens.words[code >> FLAG_BITS], "en")):
            found[row][aspect] += 1
    return found


def evidence_weights(texts: list[str], model: fa.ClauseRater) -> list[Counter[str]]:
    return [
        sum((Counter({clause.aspect: clause.weight}) for clause in clauses), Counter())
        for clauses in model.explain(fa.Corpus.from_texts(texts))
    ]


def print_aspect_accuracy(models: dict[str, Any]) -> None:
    seeds = fa.read_seeds("restaurants")
    texts, labels = labelled_sentences(list(seeds))
    methods = {"Seed words alone": seed_matches(texts, seeds)}
    methods |= {name: evidence_weights(texts, models[name]) for name in (NO_RATINGS, "ClauseRater")}
    rows = []
    for name, found in methods.items():
        pairs = list(zip(found, labels, strict=True))
        right = sum(len(true & set(ours)) for ours, true in pairs)
        precision, recall = right / sum(map(len, found)), right / sum(map(len, labels))
        # With nothing found, each method guesses the commonest aspect.
        best = [max(ours, key=ours.get, default="food") in true for ours, true in pairs if true]
        f1 = 2 * precision * recall / (precision + recall)
        rows.append([name, precision, recall, f1, float(np.mean(best))])
    header = ["Method", "Precision", "Recall", "F1", "Accuracy of the top aspect"]
    print_table(f"The aspects of {len(texts)} labelled restaurant sentences", header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-ridge", dest="ridge", action="store_false")
    ridge = parser.parse_args().ridge

    train, test = hotels("train"), hotels("test")
    models = fit_models(train, "hotels", fa.rating_bias(train, over="entities"))
    models["The bundled model"] = fa.load_pretrained("hotels")
    print_errors("Hotels", models, train, test, ridge=ridge)
    print_coverage(models, test)

    train, test = restaurants("train"), restaurants("test")
    models = fit_models(train, "restaurants", fa.rating_bias(train))
    models["ClauseRater, lexicon=False"] = fa.ClauseRater("restaurants", lexicon=False).fit(train)
    print_errors("Restaurants", models, train, test, ridge=ridge)
    print_aspect_accuracy(models)


if __name__ == "__main__":
    main()
