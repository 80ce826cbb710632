"""Standard output: an aligned table on a terminal, CSV in a pipe, or else the file after -o."""

import errno
import os
import stat
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from itertools import combinations
from typing import IO, Any

from fastaspect.cli.terminal import print_table
from fastaspect.errors import InputError
from fastaspect.io.sources import STANDARD_STREAM
from fastaspect.io.writers import Table, aligned, write_csv, write_table, writer_for


def add_table_output(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="write a .csv, .tsv, .jsonl, .json, .parquet or .xlsx file",
    )
    parser.set_defaults(writes_table=True)


def check_output(arguments: Namespace) -> None:
    """Refuse, before any work, a place that cannot be written or that holds the input."""
    given = vars(arguments)
    path = given.get("output")
    written = {
        "-o": path,
        "--save-seeds": given.get("save_seeds"),
        "--save-themes": given.get("save_themes"),
    }
    places = {flag: os.path.realpath(name) for flag, name in written.items() if name is not None}
    for first, second in combinations(places, 2):
        if places[first] == places[second]:
            raise InputError(
                f"{second} and {first} both name {written[first]}; give each a file of its own"
            )
    # Such a file is likely to hold the user's own edits. Those in --themes are carried over.
    carried = given.get("themes") and ("--save-themes", os.path.realpath(given["themes"]))
    for flag, place in places.items():
        if flag != "-o" and os.path.lexists(place) and (flag, place) != carried:
            raise InputError(f"{written[flag]} exists already; give {flag} a new name")
    if path == STANDARD_STREAM and not given.get("writes_table"):
        raise InputError("this command cannot write to standard output; give -o the name of a file")
    if path is None or path == STANDARD_STREAM:
        if _is_an_input(_regular_file(sys.stdout), given):
            raise InputError("standard output goes to an input of this command; send it elsewhere")
        return
    if given.get("writes_table"):
        writer_for(path)
    if os.path.isdir(path) or not os.path.basename(path):
        raise InputError(f"{path!r} is a folder; give -o the name of a file")
    if not os.path.isdir(folder := os.path.dirname(os.path.abspath(path))):
        raise InputError(f"there is no folder {folder} to write {os.path.basename(path)} in")
    if _is_an_input(_regular_file(path), given):
        raise InputError(f"{path} is an input of this command; give -o another name")


def holds_data(path: str | None) -> bool:
    """Whether writing to this path would replace something. The shell's own output is added to."""
    facts, own = _regular_file(path or ""), _regular_file(sys.stdout)
    return bool(facts and facts.st_size and not (own and os.path.samestat(facts, own)))


def _is_an_input(output: os.stat_result | None, given: dict[str, Any]) -> bool:
    paths = [*given.get("files", ()), *(given.get("train") or ())]
    paths += [given.get(flag) for flag in ("model", "seeds", "labels", "aspects", "themes")]
    places = [sys.stdin if p == STANDARD_STREAM else p for p in paths if isinstance(p, str)]
    inputs = filter(None, map(_regular_file, places))
    return output is not None and any(os.path.samestat(output, other) for other in inputs)


def _regular_file(place: str | IO[Any]) -> os.stat_result | None:
    try:
        facts = os.stat(place if isinstance(place, str) else place.fileno())
    except (OSError, ValueError, AttributeError):
        return None
    return facts if stat.S_ISREG(facts.st_mode) else None


def is_closed_pipe(error: OSError, arguments: Namespace) -> bool:
    """Windows reports a write to a closed pipe as an invalid argument."""
    is_piped = getattr(arguments, "output", None) in (None, STANDARD_STREAM)
    is_invalid = error.errno == errno.EINVAL and error.filename is None and sys.platform == "win32"
    return isinstance(error, BrokenPipeError) or (
        is_invalid and is_piped and not _regular_file(sys.stdout)
    )


def on_terminal(path: str | None) -> bool:
    return path is None and sys.stdout.isatty()


def emit(
    tables: Iterable[Table],
    path: str | None,
    brief: Callable[[Table], Table] = lambda table: table,
    decimals: int = 2,
) -> None:
    """Write the parts of a table. `brief` cuts a part down to what suits a terminal."""
    if on_terminal(path):
        print_table(map(brief, aligned(tables)), decimals)
    elif path is None or path == STANDARD_STREAM:
        sys.stdout.flush()
        write_csv(aligned(tables), sys.stdout.buffer)
    else:
        write_table(tables, path)
