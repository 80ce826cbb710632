"""The pretrained models that training starts from, each at a fixed revision."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from fastaspect._utils.arrays import Floats32
from training.stages import CACHE, keep, kept

MODELS = {
    "labse": ("sentence-transformers/LaBSE", "836121a0533e5664b21c7aacc5d22951f2b8b25b"),
    "minilm": (
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    ),
    "mpnet": (
        "sentence-transformers/all-mpnet-base-v2",
        "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    ),
}
# Three times as fast where the processor has it, and far slower elsewhere.
PRECISION = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
_BATCH = 256
_TEXTS_BETWEEN_SAVES = 100 * _BATCH


def load(model: str, precision: torch.dtype = torch.float32) -> tuple[Any, Any]:
    """The tokenizer and the network."""
    from transformers import AutoModel, AutoTokenizer

    name, revision = MODELS[model]
    return (
        AutoTokenizer.from_pretrained(name, revision=revision),
        AutoModel.from_pretrained(name, revision=revision, dtype=precision).eval(),
    )


def encode(model: str, texts: Sequence[str]) -> Floats32:
    """Each text's unit vector. They are kept by text, so none is computed twice."""
    path = CACHE / f"vectors-{model}-{MODELS[model][1][:12]}.pickle"
    known: dict[str, Floats32] = kept(path, {})
    if wanted := sorted(set(texts) - known.keys()):
        tokenizer, network = load(model, PRECISION)
        lengths = dict(zip(wanted, map(len, tokenizer(wanted)["input_ids"]), strict=True))
        wanted.sort(key=lengths.__getitem__)
        for start in range(0, len(wanted), _BATCH):
            batch = wanted[start : start + _BATCH]
            inputs = tokenizer(batch, padding=True, truncation=True, return_tensors="pt")
            with torch.inference_mode():
                outputs = network(**inputs)
            sums = (outputs.last_hidden_state.float() * inputs["attention_mask"][..., None]).sum(1)
            sums = outputs.pooler_output.float() if model == "labse" else sums
            known.update(
                zip(batch, torch.nn.functional.normalize(sums).half().numpy(), strict=True)
            )
            if (start + _BATCH) % _TEXTS_BETWEEN_SAVES == 0 or start + _BATCH >= len(wanted):
                keep(path, known := kept(path, {}) | known)
    return np.array([known[text] for text in texts], np.float32)
