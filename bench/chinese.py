"""Chinese: five-fold error on the polarity labels of 6,000 Dianping reviews, which have no stars.

python -m bench.chinese
"""

import lzma
import re
import warnings

import numpy as np

import fastaspect as fa
from bench.common import print_table
from training.data import data_dir

SEEDS = "restaurants-zh"
CATEGORIES = {"taste": "food", "service": "service", "environment": "environment"}
# The file does not document its codes. Read beside the texts, 1 is positive and 3 negative.
RATINGS = {"1": 3.0, "2": 2.0, "3": 1.0}


def read_dianping() -> fa.Corpus:
    """The file is not valid XML. Three labels hold two codes at once, and count as missing."""
    with lzma.open(data_dir() / "chinese/dianping-6000.txt.xz", "rt", encoding="utf-8") as file:
        reviews = re.findall(r"<text>(.*?)</text>(.*?)</sentence>", file.read(), re.S)
    labels = [dict(re.findall(r'category="(\w+)"\s+polarity="(.*?)"', tags)) for _, tags in reviews]
    ratings = {
        aspect: [RATINGS.get(review.get(category, "")) for review in labels]
        for aspect, category in CATEGORIES.items()
    }
    texts = [text for text, _ in reviews]
    return fa.Corpus.from_texts(texts, aspect_ratings=ratings, language="zh", scale=(1, 3))


def main() -> None:
    warnings.simplefilter("ignore", fa.FastaspectWarning)
    corpus = read_dianping()
    folds = np.random.default_rng(0).permutation(len(corpus)) % 5
    truth = np.column_stack(list(corpus.aspect_ratings.values()))
    models = {
        "Training mean": fa.Lookup,
        "ARID": fa.ARID,
        "ARIM": fa.ARIM,
        "ClauseRater": fa.ClauseRater,
    }
    rows = []
    for name, model in models.items():
        predicted = np.empty_like(truth)
        for fold in range(5):
            fitted = model(SEEDS).fit(corpus[folds != fold])
            predicted[folds == fold] = fitted.predict(corpus[folds == fold])
        by_aspect = map(fa.metrics.rmse, predicted.T, truth.T)
        rows.append((name, *by_aspect, fa.metrics.rmse(predicted, truth)))
    print_table(
        f"RMSE on a scale of 1 to 3, {len(corpus):,} reviews", ["", *CATEGORIES, "all"], rows
    )
    words = [(aspect, " ".join(fitted.top_words(aspect))) for aspect in CATEGORIES]
    print_table("ClauseRater's top words", ["Aspect", "Words"], words)


if __name__ == "__main__":
    main()
