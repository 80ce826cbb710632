"""Pretrained models that the general model learns from. What they give is cached by text."""

from collections.abc import Sequence

import numpy as np
import torch

from fastaspect._utils.arrays import Floats32
from scripts.general.stages import keep, kept

ENGLISH = "minilm", "mpnet"
ENCODERS = {
    "labse": "sentence-transformers/LaBSE",
    "minilm": "sentence-transformers/all-MiniLM-L6-v2",
    "mpnet": "sentence-transformers/all-mpnet-base-v2",
}
_BATCH = 256
# Three times as fast where the processor has it, and far slower elsewhere.
_PRECISION = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
_TEXTS_BETWEEN_SAVES = 100 * _BATCH


def encode(teacher: str, texts: Sequence[str]) -> Floats32:
    """Each text's unit vector."""
    known: dict[str, Floats32] = kept(f"teacher-{teacher}", {})
    if wanted := sorted(set(texts) - known.keys()):
        from transformers import AutoModel, AutoTokenizer

        tokenizer = AutoTokenizer.from_pretrained(ENCODERS[teacher])
        model = AutoModel.from_pretrained(ENCODERS[teacher], dtype=_PRECISION).eval()
        lengths = dict(zip(wanted, map(len, tokenizer(wanted)["input_ids"]), strict=True))
        wanted.sort(key=lengths.__getitem__)
        for start in range(0, len(wanted), _BATCH):
            batch = wanted[start : start + _BATCH]
            inputs = tokenizer(batch, padding=True, truncation=True, return_tensors="pt")
            with torch.inference_mode():
                outputs = model(**inputs)
            sums = (outputs.last_hidden_state.float() * inputs["attention_mask"][..., None]).sum(1)
            sums = outputs.pooler_output.float() if teacher == "labse" else sums
            known.update(
                zip(batch, torch.nn.functional.normalize(sums).half().numpy(), strict=True)
            )
            if (start + _BATCH) % _TEXTS_BETWEEN_SAVES == 0 or start + _BATCH >= len(wanted):
                keep(f"teacher-{teacher}", known)
    return np.array([known[text] for text in texts], np.float32)
