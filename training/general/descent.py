"""The loop of gradient descent that every network is trained in. It can be stopped and resumed."""

import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn

from training.stages import keep, kept

_WARM_UP, _SECONDS_BETWEEN_SAVES, _REPORTS = 0.04, 600, 20


def descend(
    model: nn.Module,
    rates: dict[str, float],
    losses: Callable[[int], dict[str, Tensor]],
    n_steps: int,
    progress: Path,
) -> dict[str, Tensor]:
    """Adam, with rates that rise and then fall to 0. Returns the model's state.

    A parameter takes the first of `rates` whose key starts its name. Sparse tables get AdaGrad.
    `losses` gives a step's losses by name, from the step's number alone.
    """
    sparse = {id(part.weight) for part in model.modules() if getattr(part, "sparse", False)}
    groups: dict[tuple[bool, float], list[Tensor]] = {}
    for name, value in model.named_parameters():
        if value.requires_grad:
            rate = next(rate for start, rate in rates.items() if name.startswith(start))
            groups.setdefault((id(value) in sparse, rate), []).append(value)
    dense, tables = (
        [{"params": own, "lr": r, "top": r} for (kind, r), own in groups.items() if kind == wanted]
        for wanted in (False, True)
    )
    optimisers = [torch.optim.AdamW(dense, betas=(0.9, 0.98), weight_decay=0.01, fused=True)]
    optimisers += [torch.optim.Adagrad(tables, initial_accumulator_value=1e-3)] if tables else []
    parts = [model, *optimisers]
    first, states = kept(progress, (0, []))
    for part, state in zip(parts, states, strict=False):
        part.load_state_dict(state)

    model.train()
    sums, saved, every = Counter(), time.monotonic(), max(n_steps // _REPORTS, 1)
    for step in range(first, n_steps):
        found = losses(step)
        sum(found.values()).backward()
        nn.utils.clip_grad_norm_([value for group in dense for value in group["params"]], 100)
        share = min((step + 1) / (_WARM_UP * n_steps), 1, 1.5 * (1 - step / n_steps))
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = share * group["top"]
            optimiser.step()
            optimiser.zero_grad()
        sums.update({name: loss.item() / every for name, loss in found.items()})
        if (step + 1) % every == 0:
            means = ", ".join(f"{name} {mean:.2f}" for name, mean in sums.items())
            print(f"{time.strftime('%X')} step {step + 1} of {n_steps}: {means}", flush=True)
            sums.clear()
        if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
            keep(progress, (step + 1, [part.state_dict() for part in parts]))
            saved = time.monotonic()
    model.eval()
    return model.state_dict()
