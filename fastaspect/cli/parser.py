"""The list of commands. Each is a module with `add_arguments` and `run`."""

import argparse
import glob
import os
import re
from collections.abc import Sequence
from typing import NoReturn

from fastaspect._version import __version__
from fastaspect.cli import (
    changes,
    compare,
    demo,
    evaluate,
    explain,
    fit,
    impute,
    label,
    mismatches,
    opinions,
    phrases,
    rate,
    report,
    search,
    seeds,
    summary,
    tag,
    themes,
)
from fastaspect.errors import InputError

_COMMANDS = (
    demo, summary, themes, search, changes, compare, opinions, tag, report, rate, fit, label,
    evaluate, explain, impute, mismatches, phrases, seeds,
)  # fmt: skip


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see {self.prog} --help")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        "fastaspect",
        description="Turn reviews into findings and ratings per aspect.",
        epilog="Start with: fastaspect demo, or fastaspect summary FILE. Each command has --help.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"fastaspect {__version__}")
    parser.set_defaults(run=lambda _: parser.print_help())
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in _COMMANDS:
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def parse(argv: Sequence[str]) -> argparse.Namespace:
    words: list[str] = []
    for word in argv:
        # argparse would take the value in "--scale -1-1" for a flag.
        if words and words[-1] in ("--scale", "--aspect-scale") and re.match(r"-\d", word):
            words[-1] += f"={word}"
        else:
            words.append(word)
    arguments = build_parser().parse_args(words)
    for name in "files", "train":
        if patterns := getattr(arguments, name, None):
            setattr(arguments, name, [path for pattern in patterns for path in _expanded(pattern)])
    return arguments


def _expanded(pattern: str) -> list[str]:
    """The files that * and ? stand for. Windows' shells leave that to the program."""
    if os.path.lexists(pattern):
        return [pattern]
    return sorted(glob.glob(pattern.replace("[", "[[]"))) or [pattern]
