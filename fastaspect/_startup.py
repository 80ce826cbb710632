"""Prepares the command's process before the rest is imported. A host program is left alone."""

import atexit
import gc
import os
import signal
import sys


def _is_the_command() -> bool:
    program = getattr(sys, "argv", [""])[:1]
    if program == ["-m"]:
        # The module's name stands just before its arguments.
        return sys.orig_argv[-len(sys.argv)] in ("fastaspect", "-mfastaspect")
    return any(os.path.basename(path) in ("fastaspect", "fastaspect.exe") for path in program)


if _is_the_command():
    # Ctrl-C ends it quietly while it is still importing.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # It makes few cycles, and a short run would spend a tenth of its time looking for them.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
