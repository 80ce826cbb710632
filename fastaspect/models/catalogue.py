"""Every model by the name that it has in saved files and after --method."""

from importlib import import_module
from pathlib import Path
from typing import Any

from fastaspect import storage
from fastaspect.corpus import Corpus
from fastaspect.errors import InputError
from fastaspect.models.base import Estimator

# Imported on demand, so that opening one model does not load the kernels of the others.
METHODS = {
    "clause": "clause_rater.ClauseRater",
    "rabi": "rabi.RABI",
    "ra": "rabi.RA",
    "arid": "arid.ARID",
    "arim": "arim.ARIM",
    "qplsa": "qplsa.QPLSA",
    "satm": "satm.SATM",
    "graos": "graos.GRAOS",
    "laram": "laram.LARAM",
    "overall": "baselines.Overall",
    "overall-bias": "baselines.OverallMinusBias",
    "lookup": "baselines.Lookup",
}
_SAVED = METHODS | {"bias-corrected": "bias_corrected.BiasCorrected"}
_PRETRAINED = Path(__file__).parent.parent / "data" / "models"


def model_class(method: str) -> type[Estimator[Any]]:
    if method not in _SAVED:
        raise InputError(f"no method {method!r}; the methods are {', '.join(METHODS)}")
    module, name = _SAVED[method].split(".")
    found: type[Estimator[Any]] = getattr(import_module(f"fastaspect.models.{module}"), name)
    return found


def load(path: storage.FilePath) -> Any:
    """Open a model or a Corpus that `save` wrote. Loading checks the file and runs no code."""
    with storage.reading(path) as record:
        if record.kind == "corpus":
            return Corpus._unpack(record)
        return _construct(record.kind, record.value("parameters", dict))._restore(record)


def _construct(method: str, parameters: dict[str, Any]) -> Estimator[Any]:
    model = model_class(method)()
    match parameters.get("model"):
        case {"method": str(inner), "parameters": dict(inner_parameters)} if inner in METHODS:
            parameters = parameters | {"model": _construct(inner, inner_parameters)}
    if unknown := parameters.keys() - model.get_params(deep=False).keys():
        raise InputError(f"{type(model).__name__} has no parameter {min(unknown)!r}")
    return model.set_params(**parameters)


def pretrained_names() -> list[str]:
    return sorted(path.stem for path in _PRETRAINED.glob("*.npz"))


def load_pretrained(name: str) -> Any:
    """Open a model that comes with the library. There is one: the ClauseRater "hotels".

    Examples
    --------
    >>> import fastaspect as fa
    >>> fa.load_pretrained("hotels").aspects_[:3]
    ['value', 'room', 'location']
    """
    if name not in pretrained_names():
        raise InputError(f"no bundled model {name!r}; there is: {', '.join(pretrained_names())}")
    return load(_PRETRAINED / f"{name}.npz")
