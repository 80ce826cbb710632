"""MiniLM and DistilBERT in ONNX Runtime, with fused layers and 8-bit weights, on one thread."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model

from training.stages import CACHE

_INPUTS = ["input_ids", "attention_mask"]


class _Exported(torch.nn.Module):
    def __init__(self, forward: Callable[..., torch.Tensor], model: torch.nn.Module) -> None:
        super().__init__()
        self.model, self.call = model, forward

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        return self.call(self.model, {"input_ids": ids, "attention_mask": mask})


def _export(forward: Callable[..., torch.Tensor], model: Any, path: Path) -> None:
    ids, plain = torch.ones((2, 5), dtype=torch.int64), str(path.with_suffix(".float.onnx"))
    axes = {name: {0: "texts", 1: "tokens"} for name in _INPUTS}
    torch.onnx.export(
        _Exported(forward, model).eval(),
        (ids, ids.tril(2)),
        plain,
        input_names=_INPUTS,
        dynamic_axes=axes,
        dynamo=False,
    )
    config = model.config
    fused = optimize_model(plain, "bert", config.num_attention_heads, config.hidden_size)
    quantize_dynamic(fused.model, path, extra_options={"DefaultTensorType": TensorProto.FLOAT})


@cache
def runner(name: str, forward: Callable[..., torch.Tensor], model: Any) -> Callable[[Any], Any]:
    """A function from a tokenizer's output to what `forward` makes of it with the model."""
    if not (path := CACHE / f"{name.partition('/')[2]}.onnx").exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        _export(forward, model, path)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    return lambda inputs: session.run(None, {key: np.asarray(inputs[key]) for key in _INPUTS})[0]
