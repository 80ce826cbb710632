"""Prepares the command's process before the rest is imported. A host program is left alone."""

import atexit
import gc
import importlib.util
import os
import signal
import sys


def _is_the_command() -> bool:
    program = getattr(sys, "argv", [""])[:1]
    if program == ["-m"]:
        # The module's name stands just before its arguments.
        return sys.orig_argv[-len(sys.argv)] in ("fastaspect", "-mfastaspect")
    return any(os.path.basename(path) in ("fastaspect", "fastaspect.exe") for path in program)


def _import_on_first_use(name: str) -> None:
    if name in sys.modules or not (spec := importlib.util.find_spec(name)) or not spec.loader:
        return
    spec.loader = importlib.util.LazyLoader(spec.loader)
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    package, _, own_name = name.rpartition(".")
    setattr(sys.modules[package], own_name, module)


if _is_the_command():
    # Ctrl-C ends it quietly while it is still importing.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # It makes few cycles, and a short run would spend a tenth of its time looking for them.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # SciPy copies all of NumPy's names, which would import these two, slowly and for nothing.
    _import_on_first_use("numpy.f2py")
    _import_on_first_use("numpy.testing")
