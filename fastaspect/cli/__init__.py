"""The `fastaspect` command: argument parsing and printing."""

import os
import signal
import sys
import threading
import warnings
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import NoReturn

from fastaspect.cli.console import note
from fastaspect.cli.output import check_output, is_closed_pipe
from fastaspect.cli.parser import parse
from fastaspect.errors import FastaspectError, FastaspectWarning, InputError
from fastaspect.models.base.unread import one_warning

__all__ = ["main"]

_MISTAKE = 2
# A shell reports this plus the number of the signal.
_SIGNALLED = 128


class _Stopped(KeyboardInterrupt):
    """A signal that ends the command, raised so that temporary files are removed on the way."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    with ExitStack() as stack:
        lacks_output = sys.stdout is None
        # A stream that the shell closed is None. Opening another also keeps its number from a file.
        for stream, redirect in (sys.stdout, redirect_stdout), (sys.stderr, redirect_stderr):
            if stream is None:
                stack.enter_context(redirect(stack.enter_context(open(os.devnull, "w"))))
        try:
            with _stopping_on_signals():
                return _run(sys.argv[1:] if argv is None else argv, lacks_output)
        except KeyboardInterrupt as stop:
            return _SIGNALLED + int(stop.args[0] if isinstance(stop, _Stopped) else signal.SIGINT)


@contextmanager
def _stopping_on_signals() -> Iterator[None]:
    def stop(number: int, _: object) -> NoReturn:
        raise _Stopped(number)

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for name in "SIGINT", "SIGTERM", "SIGHUP":
                # One that is ignored, as under nohup, or that a host handles, is left alone.
                if (number := getattr(signal, name, 0)) and signal.getsignal(
                    number
                ) == signal.SIG_DFL:
                    stack.callback(signal.signal, number, signal.signal(number, stop))
        yield


def _run(argv: Sequence[str], lacks_output: bool) -> int:
    arguments = Namespace()
    said: set[str] = set()

    def say_once(message: object, *_: object, **__: object) -> None:
        # The reader and the model both count the reviews that have no text.
        if (subject := str(message).partition(" have no text")[0]) not in said:
            said.add(subject)
            note(f"fastaspect: warning: {message}")

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", FastaspectWarning)
            warnings.showwarning = say_once
            arguments = parse(argv)
            if lacks_output and getattr(arguments, "output", None) in (None, "-"):
                raise InputError("standard output is closed")
            check_output(arguments)
            with one_warning():
                arguments.run(arguments)
            sys.stdout.flush()
    except FastaspectError as error:
        return _refuse(str(error))
    except OSError as error:
        _discard_output()
        if is_closed_pipe(error, arguments):
            return 0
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
