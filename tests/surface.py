"""The public surface as lines of text, each a fact that a user's program may rely on."""

import argparse
import dataclasses
import importlib
import inspect

import fastaspect as fa
from fastaspect.cli.parser import build_parser

MODULES = [
    "fastaspect",
    "fastaspect.metrics",
    "fastaspect.sklearn",
    "fastaspect.dask",
    "fastaspect.analysis",
]


def lines():
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            yield from _describe(f"{module.__name__}.{name}", getattr(module, name))
    yield from _describe("sample_corpus()", type(fa.sample_corpus(1)))
    yield from _flags("fastaspect", build_parser())


def _describe(name, value):
    yield name
    if inspect.isfunction(value) or inspect.ismethod(value):
        yield from _parameters(name, value)
    elif inspect.isclass(value) and issubclass(value, BaseException):
        yield from (f"{name} is a {base.__name__}" for base in value.__mro__[1:-2])
    elif inspect.isclass(value):
        if dataclasses.is_dataclass(value) or hasattr(value, "_fields") or hasattr(value, "fit"):
            yield from _parameters(name, value)
        ours = [base for base in value.__mro__ if base.__module__.startswith("fastaspect")]
        members = {member for base in ours for member in vars(base) if member[0] != "_"}
        for member in sorted(members - set(inspect.signature(value).parameters)):
            yield from _describe(f"{name}.{member}", getattr(value, member))


def _parameters(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for index, parameter in enumerate(parameters):
        place = "by name" if parameter.kind is parameter.KEYWORD_ONLY else f"at {index}"
        if parameter.default is parameter.empty:
            yield f"{name}({parameter.name}) {place}"
        else:
            yield f"{name}({parameter.name}=) {place}"
            yield f"{name}({parameter.name}=) defaults to {parameter.default!r}"


def _flags(command, parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from _flags(f"{command} {name}", inner)
        else:
            for flag in action.option_strings or [action.dest.upper()]:
                yield f"{command} {flag}"
                if action.default not in (None, [], argparse.SUPPRESS):
                    yield f"{command} {flag} defaults to {action.default!r}"
                yield from (f"{command} {flag} {choice}" for choice in action.choices or ())
