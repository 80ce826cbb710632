"""Every model by the name that it has in saved files and after --method."""

from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, cast

from fastaspect._utils import storage
from fastaspect.corpus.access import unpack_corpus
from fastaspect.corpus.corpus import Corpus
from fastaspect.errors import InputError
from fastaspect.models.base.estimator import Estimator
from fastaspect.models.base.rater import Rater
from fastaspect.models.bias_corrected import BiasCorrected

# Each is imported on first use, since most programs need only one.
METHODS = {
    "general": "general.rater:GeneralRater",
    "clause": "clause.rater:ClauseRater",
    "rabi": "phrase.rabi:RABI",
    "ra": "phrase.rabi:RA",
    "arid": "phrase.gibbs.arid:ARID",
    "arim": "phrase.gibbs.arim:ARIM",
    "qplsa": "phrase.qplsa:QPLSA",
    "satm": "phrase.gibbs.satm:SATM",
    "graos": "phrase.graos:GRAOS",
    "laram": "laram.laram:LARAM",
    "overall": "baselines:Overall",
    "overall-bias": "baselines:OverallMinusBias",
    "lookup": "baselines:Lookup",
}
_PRETRAINED = Path(__file__).parent.parent / "data" / "models"

if TYPE_CHECKING:
    from fastaspect.models.clause.rater import ClauseRater


def model_class(method: str) -> type[Estimator[Any]]:
    if method not in METHODS:
        raise InputError(f"no method {method!r}; the methods are {', '.join(METHODS)}")
    return cast(type[Estimator[Any]], resolve_name(f"fastaspect.models.{METHODS[method]}"))


def unpack(record: storage.Record) -> Rater[Any] | Corpus:
    return unpack_corpus(record) if record.kind == "corpus" else restore(record.kind, record)


def restore(method: str, record: storage.Record, *, reads: bool = True) -> Rater[Any]:
    """The inverse of `Rater._saved_fields`."""
    return _construct(method, record.value("parameters", dict))._restore(record, reads=reads)


def _construct(method: str, parameters: dict[str, Any]) -> Rater[Any]:
    model: Rater[Any]
    match method, parameters.get("model"):
        case BiasCorrected._method, {"method": str(inner), "parameters": dict(inner_parameters)}:
            model = BiasCorrected(model_class(inner)())
            parameters = parameters | {"model": _construct(inner, inner_parameters)}
        case _:
            model = model_class(method)()
    if unknown := parameters.keys() - model.get_params(deep=False).keys():
        raise InputError(f"{type(model).__name__} has no parameter {min(unknown)!r}")
    return model.set_params(**parameters)


def pretrained_names() -> list[str]:
    return sorted(path.stem for path in _PRETRAINED.glob("*.npz"))


def load_pretrained(name: str) -> "ClauseRater":
    """Open a model that comes with the library. There is one: the ClauseRater "hotels".

    Examples
    --------
    >>> import fastaspect as fa
    >>> fa.load_pretrained("hotels").aspects_[:3]
    ['value', 'room', 'location']
    """
    if name not in pretrained_names():
        raise InputError(f"no bundled model {name!r}; there is: {', '.join(pretrained_names())}")
    return cast("ClauseRater", _model_in(_PRETRAINED / f"{name}.npz"))


def open_model(source: storage.FilePath) -> Rater[Any]:
    """A saved model, or the bundled one of that name if there is no such file."""
    bundled = source in pretrained_names() and not Path(source).is_file()
    return load_pretrained(str(source)) if bundled else _model_in(source)


def _model_in(path: storage.FilePath) -> Rater[Any]:
    with storage.reading(path) as record:
        if record.kind not in ("corpus", "findings"):
            return restore(record.kind, record)
    held = "a corpus" if record.kind == "corpus" else record.kind
    raise InputError(f"{path} holds {held}, not a model")
