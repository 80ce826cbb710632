"""Standard error: notes, and progress on long work."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from fastaspect.io.writers import without_controls

_SECONDS_BEFORE_A_BAR = 0.5
_bars: list[Any] = []


def one_line(text: str) -> str:
    """Text that is safe to print, whoever wrote it."""
    return without_controls(" ".join(text.split()))


def screen_width() -> int:
    return shutil.get_terminal_size((100, 24)).columns


def shows_progress() -> bool:
    return sys.stderr.isatty()


def clear_progress() -> None:
    """Make way for other output. The bar comes back at its next step."""
    for bar in _bars:
        bar.clear()


def note(text: str) -> None:
    # A note that nobody reads is no reason to stop the work.
    with suppress(OSError):
        if shows_progress():
            # The line may hold a bar of ours or of a model's.
            print("\r" + " " * (screen_width() - 1), end="\r", file=sys.stderr)
        print(one_line(text), file=sys.stderr, flush=True)


@contextmanager
def reading_bar(paths: Sequence[str]) -> Iterator[Callable[[int], None]]:
    """A function to call with each count of bytes read. A bar appears once that takes a while."""
    started, done = time.monotonic(), 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        if _bars:
            _bars[0].update(count)
        elif time.monotonic() - started > _SECONDS_BEFORE_A_BAR and shows_progress():
            from tqdm import tqdm

            total = sum(map(os.path.getsize, paths)) if all(map(os.path.isfile, paths)) else None
            _bars.append(
                tqdm(None, "Reading", total, initial=done, unit="B", unit_scale=True, leave=False)
            )

    try:
        yield advance
    finally:
        while _bars:
            _bars.pop().close()
