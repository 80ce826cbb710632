"""Rebuilds ClauseRater's English lexicon, by distilling the bundled general model.

python -m scripts.general.lexicon
"""

import random
from unittest.mock import patch

import numpy as np

import fastaspect as fa
from bench.common import hotels
from bench.opinions import DOMAINS, labelled
from fastaspect.models.clause import fitting, lexicon
from fastaspect.text.word_table import english_table
from scripts.general import generated, sources

_FEATURES = 50_000
_SCALES = np.float32([0.4, 0.55, 0.7, 0.85])
_LISTED_WORDS, _GENERATED = 12_000, 60_000


def _texts() -> list[str]:
    """Reviews of many things, and made-up sentences so that every common word has a use."""
    draw = random.Random(0)
    texts = [text for text, stars, _ in sources.reviews() if stars < 4.5 or draw.random() < 0.5]
    for name in "restaurant-edits", "pros-and-cons":
        texts += [row["text"] for row in sources.rows(f"general/reviews/{name}")]
    texts += [row["text"] for row in sources.rows("general/sentences/hard")]
    texts += [text for domain in DOMAINS for text in labelled(domain, "train").texts]
    texts += [generated.clause(draw, draw.choice([1, -1]))[0] for _ in range(_GENERATED)]
    words = [word for word in english_table().vocabulary.words[:_LISTED_WORDS] if word.isalpha()]
    return texts + [f"The {generated.thing(draw)} was {word}." for word in 6 * words]


def build_lexicon() -> lexicon.Lexicon:
    """The shared sentiment of a ClauseRater that is fitted on the general model's stars."""
    texts = _texts()
    stars = fa.GeneralRater(["quality"]).predict_overall(fa.Corpus.from_texts(texts))
    student = fa.ClauseRater(
        {"quality": ["quality"]}, bias={"quality": 0}, max_features=_FEATURES, lexicon=False
    )
    network = student.fit(fa.Corpus.from_texts(texts, stars))._fitted.state.network
    sentiment = network.weights.rows[:, network.weights.width]
    # A teacher's stars have no noise, so the weights come out too strong for real ratings.
    scaled = (lexicon.Lexicon(network.vocabulary, scale * sentiment) for scale in _SCALES)
    return min(scaled, key=_error)


def _error(start: lexicon.Lexicon) -> float:
    """Of small fits from this start, on reviews of a kind that the lexicon has not seen."""
    reviews = hotels("train")[::25]
    with patch.object(fitting, "english_lexicon", lambda: start):
        models = [fa.ClauseRater("hotels").fit(reviews[first::16]) for first in range(3)]
    held_out = reviews[3::4]
    texts = fa.Corpus.from_texts(held_out.texts, None, None, held_out.aspect_ratings)
    return -np.mean([model.score(corpus) for model in models for corpus in (held_out, texts)])


if __name__ == "__main__":
    build_lexicon().save(lexicon.PATH)
