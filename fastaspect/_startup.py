"""Lets Ctrl-C end the command quietly while it is still importing. A host program is left alone."""

import os
import signal
import sys


def _is_the_command() -> bool:
    program = getattr(sys, "argv", [""])[:1]
    if program == ["-m"]:
        # The module's name stands just before its arguments.
        return sys.orig_argv[-len(sys.argv)] in ("fastaspect", "-mfastaspect")
    return any(os.path.basename(path) in ("fastaspect", "fastaspect.exe") for path in program)


if _is_the_command() and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
