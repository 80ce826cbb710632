"""The library's errors and warnings."""

import importlib
import sys
import warnings
from types import FrameType
from typing import Any


class FastaspectError(Exception):
    """Base of every error that the library raises on purpose."""


class InputError(FastaspectError, ValueError):
    """Data or an argument that cannot be used. The message names the cause."""


class LimitError(InputError):
    """Input past one of the documented limits."""


class FileFormatError(InputError):
    """A saved model or corpus that is damaged, or from a newer release."""


class NotFittedError(FastaspectError, ValueError, AttributeError):
    """A model was used before `fit`."""


class MissingExtraError(FastaspectError, ImportError):
    """An optional dependency is not installed."""


class FastaspectWarning(UserWarning):
    """Something in the data that may make a result worse than expected."""


def warn(message: str) -> None:
    """Issue a FastaspectWarning that points at the caller's line, not at ours."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "fastaspect":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, FastaspectWarning, stacklevel=level)


def import_extra(module: str, extra: str) -> Any:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"this needs {module.partition('.')[0]}: install the extra fastaspect[{extra}]"
        ) from error
