"""Rebuilds ClauseRater's English lexicon, by distilling the bundled general model.

python -m training.lexicon
"""

import random
from unittest.mock import patch

import numpy as np

import fastaspect as fa
from fastaspect.models.clause import fitting, lexicon
from fastaspect.text.word_table import english_table
from training.data import rows
from training.labelled import DOMAINS, FOLDER, trades_in
from training.rated import hotels
from training.reviews import english_reviews
from training.scoring import labelled

_FEATURES = 50_000
_SCALES = np.float32([0.4, 0.55, 0.7, 0.85])
_LISTED_WORDS, _REPEATS = 12_000, 3


def _texts() -> list[str]:
    """Reviews of many things, and made-up sentences so that every common word has a use."""
    draw = random.Random(0)
    texts = [r.text for r in english_reviews() if (r.stars or 0) < 4.5 or draw.random() < 0.5]
    texts += [row["text"] for row in rows("general/sentences/hard")]
    texts += [text for domain in DOMAINS for text in labelled(domain, "train").texts]
    trades = [trade for path in sorted(FOLDER.glob("written/*.txt")) for trade in trades_in(path)]
    texts += _REPEATS * [text.text for trade in trades for text in trade.texts]
    things = [name for trade in trades for name in trade.aspects]
    words = [word for word in english_table().vocabulary.words[:_LISTED_WORDS] if word.isalpha()]
    return texts + [f"The {draw.choice(things)} was {word}." for word in 6 * words]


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
