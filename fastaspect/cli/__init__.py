"""The `fastaspect` command: argument parsing and printing."""

import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress

from fastaspect.cli.console import note
from fastaspect.cli.output import check_output
from fastaspect.cli.parser import parse
from fastaspect.errors import FastaspectError, FastaspectWarning

__all__ = ["main"]

_MISTAKE = 2
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    said: set[str] = set()

    def say_once(message: object, *_: object, **__: object) -> None:
        if (line := f"fastaspect: warning: {message}") not in said:
            said.add(line)
            note(line)

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", FastaspectWarning)
            warnings.showwarning = say_once
            arguments = parse(sys.argv[1:] if argv is None else argv)
            check_output(arguments)
            arguments.run(arguments)
            sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        _discard_output()
    except FastaspectError as error:
        return _refuse(str(error))
    except OSError as error:
        _discard_output()
        place = "" if error.filename is None else f"{error.filename}: "
        return _refuse(f"{place}{error.strerror or error}")
    except MemoryError:
        return _refuse("out of memory; use fewer reviews or aspects")
    return 0


def _refuse(cause: str) -> int:
    note(f"fastaspect: error: {cause}")
    return _MISTAKE


def _discard_output() -> None:
    """Python flushes standard output as it exits, which must not fail a second time."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError), open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())
