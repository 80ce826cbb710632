"""All that the general model was trained to know, and which network a run should take."""

import tomllib
from dataclasses import replace
from functools import cache
from typing import Any, Literal, NamedTuple, get_args

from fastaspect._kernels.general.matching import Output
from fastaspect._utils import storage
from fastaspect.errors import InputError
from fastaspect.models.general.lstm import Lstm
from fastaspect.models.general.matcher import Matcher
from fastaspect.models.general.transformer import Transformer
from fastaspect.text.word_table import FOLDER, WordTable, english_table

NetworkName = Literal["fast", "accurate"]
NetworkChoice = Literal["auto", "fast", "accurate"]
# Up to this many words, "auto" takes the accurate network: two cores read them in about 30 seconds.
# bench.general_speed measures that.
AUTO_WORDS = 1_000_000
USUAL_SEEDS = FOLDER / "usual-seeds.toml"
_NEVER = -20


class Weights(NamedTuple):
    """The fast network is `table` and `lstm`, and the accurate one is `transformer`.

    `foreign` takes the place of `lstm` in other languages than English, and has the same matcher.
    `usual_seeds` pairs the names of aspects with the seeds that the accurate network adds to them.
    """

    table: WordTable
    lstm: Lstm
    transformer: Transformer | None = None
    foreign: Lstm | None = None
    usual_seeds: tuple[tuple[str, str], ...] = ()

    @property
    def network(self) -> NetworkName:
        return "fast" if self.transformer is None else "accurate"

    @property
    def matcher(self) -> Matcher:
        return (self.transformer or self.lstm).matcher

    def pack(self) -> dict[str, Any]:
        accurate = self.transformer.pack() if self.transformer else {}
        if self.usual_seeds:
            names, seeds = zip(*self.usual_seeds, strict=True)
            accurate |= storage.pack_strings("names", names) | storage.pack_strings("seeds", seeds)
        return (
            self.table.pack()
            | storage.prefixed("network_", self.lstm.pack())
            | storage.prefixed("foreign_", self.foreign.pack() if self.foreign else {})
            | storage.prefixed("accurate_", accurate)
        )

    @classmethod
    def unpack(cls, record: storage.Record) -> "Weights":
        table = WordTable.unpack(record)
        weights = cls(table, _lstm_in(record, table))
        if "foreign_inputs" in record:
            foreign = Lstm.unpack(record.part("foreign_"), table.embeddings.shape[1])
            weights = weights._replace(foreign=foreign)
        if "accurate_layers" not in record:
            return weights
        if "accurate_names_utf8" in record:
            names, seeds = record.strings("accurate_names"), record.strings("accurate_seeds")
            if len(names) != len(seeds):
                raise InputError("the usual seeds do not match their names")
            weights = weights._replace(usual_seeds=tuple(zip(names, seeds, strict=True)))
        transformer = Transformer.unpack(record.part("accurate_"), table.dimensions)
        return weights._replace(transformer=transformer)


def _lstm_in(record: storage.Record, table: WordTable) -> Lstm:
    lstm = Lstm.unpack(record.part("network_"), table.embeddings.shape[1])
    if record.version > 1:
        return lstm
    # A network of format 1 had no use for these two lanes, and marks no clause with them.
    output, lanes = lstm.output.copy(), [Output.REQUEST, Output.VAGUE]
    output[:-1, lanes], output[-1, lanes] = 0, _NEVER
    return replace(lstm, output=output)


def bundled_weights(network: NetworkName = "fast") -> Weights:
    return _accurate_weights() if network == "accurate" else _fast_weights()


@cache
def _accurate_weights() -> Weights:
    fast, listed = _fast_weights(), tomllib.loads(USUAL_SEEDS.read_text("utf-8"))
    usual = tuple((name, seed) for name, seeds in listed.items() for seed in seeds)
    with storage.reading(FOLDER / "transformer.npz") as record:
        transformer = Transformer.unpack(record, fast.table.dimensions)
    return fast._replace(transformer=transformer, usual_seeds=usual)


@cache
def _fast_weights() -> Weights:
    def lstm(name: str) -> Lstm:
        with storage.reading(FOLDER / f"{name}.npz") as record:
            return _lstm_in(record, english_table())

    return Weights(english_table(), lstm("network"), foreign=lstm("foreign"))


def check_network(network: object, allowed: Any = NetworkName) -> None:
    if not isinstance(network, str) or network not in get_args(allowed):
        listed = ", ".join(map(repr, get_args(allowed)))
        raise InputError(f"network must be one of {listed}; got {network!r:.40}")


def chosen_network(
    choice: NetworkChoice, n_words: int, saved: NetworkName | None = None
) -> NetworkName:
    """Punctuation marks count as words. `saved` is the network that saved themes were found by."""
    check_network(choice, NetworkChoice)
    if choice != "auto":
        return choice
    if saved:
        return saved
    return "accurate" if n_words <= AUTO_WORDS else "fast"
