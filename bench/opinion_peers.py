"""Other ways to find opinions on named aspects. Each gives the signs that protocol D scores."""

import re
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from fastaspect._utils.arrays import Floats
from fastaspect.seeds.sets import Seeds
from training.scoring import Labelled

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
_CLAUSE_END = re.compile(r"(?<=[.!?;])\s+|\n+|\s(?=but\b)")
_BATCH = 8


def clauses_of(texts: Sequence[str]) -> tuple[list[str], list[int]]:
    """The clauses, and each one's text."""
    found = [(c, row) for row, text in enumerate(texts) for c in _CLAUSE_END.split(text) if c]
    return [clause for clause, _ in found], [row for _, row in found]


def _signs(n_texts: int, rows: list[int], about: np.ndarray, scores: Floats) -> Floats:
    sums, counts = np.zeros((2, n_texts, about.shape[1]))
    np.add.at(sums, rows, about * scores[:, None])
    np.add.at(counts, rows, about)
    # A tie goes to the commoner sign.
    return np.where(counts > 0, np.where(sums < 0, -1, 1), np.nan)


@cache
def vader_analyser() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()


def vader(texts: Sequence[str], seeds: Seeds) -> Floats:
    """VADER's score of each clause, for the aspects whose seeds it holds."""
    clauses, rows = clauses_of(texts)
    patterns = [
        re.compile(rf"\b(?:{'|'.join(re.escape(w.removesuffix('s')) for w in words)})s?\b", re.I)
        for words in seeds.values()
    ]
    about = np.array([[bool(p.search(clause)) for p in patterns] for clause in clauses])
    scores = np.array([vader_analyser().polarity_scores(clause)["compound"] for clause in clauses])
    return _signs(len(texts), rows, about, scores)


@cache
def _loaded(name: str) -> tuple[Any, Any]:
    from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

    kind = AutoModel if name == MINILM else AutoModelForSequenceClassification
    return AutoTokenizer.from_pretrained(name), kind.from_pretrained(name).eval()


def _forward(model: Any, inputs: Any) -> Any:
    """MiniLM's mean state, or DistilBERT's logits."""
    outputs, mask = model(**inputs), inputs["attention_mask"][..., None]
    if "logits" in outputs:
        return outputs.logits
    return (outputs.last_hidden_state * mask).sum(1) / mask.sum(1)


def _inputs(name: str, texts: Sequence[str]) -> Any:
    return _loaded(name)[0](list(texts), padding=True, truncation=True, return_tensors="pt")


def in_batches(name: str, texts: Sequence[str], model: Any = None, *, onnx: bool = False) -> Floats:
    """Texts of like length share a batch, so that little is padding."""
    import torch

    from bench.onnx_peers import runner

    order, model = np.argsort([len(text) for text in texts]), model or _loaded(name)[1]
    run = runner(name, _forward, model) if onnx else partial(_forward, model)
    with torch.inference_mode():
        parts = [
            run(_inputs(name, [texts[row] for row in order[start : start + _BATCH]]))
            for start in range(0, len(texts), _BATCH)
        ]
    return np.concatenate(parts)[np.argsort(order)]


class TwoTransformers:
    """MiniLM's cosine of each clause to the seeds, and DistilBERT's sentiment of the clause."""

    def __init__(self, texts: Sequence[str], seeds: Seeds, *, onnx: bool = False) -> None:
        (clauses, self._rows), read = clauses_of(texts), partial(in_batches, onnx=onnx)
        centres = np.array([read(MINILM, words).mean(axis=0) for words in seeds.values()])
        units = [v / np.linalg.norm(v, axis=1)[:, None] for v in (read(MINILM, clauses), centres)]
        self._cosines, self._count = units[0] @ units[1].T, len(texts)
        self._scores = np.tanh(read(DISTILBERT, clauses) @ [-0.5, 0.5])

    def signs(self, least: float = 0.25, margin: float = 0.05) -> Floats:
        best = self._cosines.max(axis=1, keepdims=True)
        about = (self._cosines > least) & (self._cosines > best - margin)
        return _signs(self._count, self._rows, about, self._scores)


def fine_tuned(train: Labelled, texts: Sequence[str], epochs: int = 6) -> Floats:
    """MiniLM with a head for each aspect: negative, neutral, positive or not mentioned."""
    import copy

    import torch

    torch.manual_seed(0)
    random, model = np.random.default_rng(0), copy.deepcopy(_loaded(MINILM)[1]).train()
    model.embeddings.word_embeddings.requires_grad_(False)
    head = torch.nn.Linear(model.config.hidden_size, 4 * len(train.seeds))
    classes = torch.from_numpy(np.nan_to_num(train.signs + 1, nan=3)).long()
    lengths = np.array([len(text) for text in train.texts])
    n_batches, rates = len(lengths) // 16, [1.5e-4, 5e-3]
    optimiser = torch.optim.AdamW(
        [{"params": part.parameters()} for part in (model, head)], fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rates, epochs * n_batches, pct_start=0.1, cycle_momentum=False
    )
    for _ in range(epochs):
        batches = np.array_split(
            np.argsort(lengths * random.lognormal(0, 0.15, len(lengths))), n_batches
        )
        for index in random.permutation(n_batches):
            inputs = _inputs(MINILM, [train.texts[row] for row in batches[index]])
            logits = head(_forward(model, inputs))
            targets = classes[batches[index]].flatten()
            torch.nn.functional.cross_entropy(logits.view(-1, 4), targets).backward()
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
    with torch.inference_mode():
        states = torch.from_numpy(in_batches(MINILM, texts, model.eval()))
        chances = head(states).view(len(texts), -1, 4).softmax(-1).numpy()
    return np.where(chances[..., 3] < 0.5, np.sign(chances[..., 2] - chances[..., 0]), np.nan)
