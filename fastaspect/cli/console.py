"""Standard error: notes, and progress on long work."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress

from fastaspect.io.writers import without_controls

_SECONDS_BEFORE_A_BAR = 0.5


def one_line(text: str) -> str:
    """Text that is safe to print, whoever wrote it."""
    return without_controls(" ".join(text.split()))


def shows_progress() -> bool:
    return sys.stderr.isatty()


def note(text: str) -> None:
    bars = sys.modules.get("tqdm") if shows_progress() else None
    # A note that nobody reads is no reason to stop the work.
    with suppress(OSError), bars.tqdm.external_write_mode(sys.stderr) if bars else nullcontext():
        print(one_line(text), file=sys.stderr, flush=True)


@contextmanager
def reading_bar(paths: Sequence[str]) -> Iterator[Callable[[int], object] | None]:
    """A function to call with each count of bytes read, if anyone is watching."""
    if not shows_progress():
        yield None
        return
    from tqdm import tqdm

    total = sum(map(os.path.getsize, paths)) if all(map(os.path.isfile, paths)) else None
    with tqdm(
        desc="Reading",
        total=total,
        unit="B",
        unit_scale=True,
        leave=False,
        delay=_SECONDS_BEFORE_A_BAR,
    ) as bar:
        yield bar.update
