"""The .npz container of models and corpora: a JSON header and plain arrays, never a pickle."""

import json
import math
import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from fastaspect._utils.arrays import Ids, Ints, offsets_of
from fastaspect._utils.limits import MAX_UNPACKED_BYTES, check_limit
from fastaspect.errors import FileFormatError, InputError, LimitError

FilePath: TypeAlias = str | os.PathLike[str]
_Value = TypeVar("_Value")

FORMAT_VERSION = 2
_HEADER = "header"
# What zipfile, zlib, json and NumPy's header parser raise on damaged bytes.
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, TypeError, OverflowError,
    RuntimeError, SyntaxError, TokenError,
)  # fmt: skip


@contextmanager
def replacing(path: FilePath) -> Iterator[IO[bytes]]:
    """Open a temporary file that takes the place of `path` once it is whole and on disk."""
    if os.path.exists(path) and not os.path.isfile(path):
        # A device or a pipe cannot be replaced, only written to.
        with open(path, "wb") as device:
            yield device
        return
    if (descriptor := _descriptor_of(path)) is not None:
        # The shell opened this file, perhaps to append to it, so it is written where that stands.
        with tempfile.TemporaryFile() as whole, open(descriptor, "wb", closefd=False) as stream:
            yield whole
            whole.seek(0)
            shutil.copyfileobj(whole, stream)
        return
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        os.replace(temporary, target)
    except OSError as error:
        if error.filename == str(temporary):
            error.filename = os.fspath(path)
        raise
    finally:
        temporary.unlink(missing_ok=True)


def _descriptor_of(path: FilePath) -> int | None:
    """The open descriptor that a path such as /dev/stdout or /dev/fd/3 stands for."""
    named = re.fullmatch(r"/(?:dev|proc/self)/fd/(\d{1,9})", os.path.abspath(path))
    for descriptor in [int(named[1])] if named else [1, 2]:
        with suppress(OSError):
            if os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return descriptor
    return None


def pack_strings(name: str, strings: Sequence[str]) -> dict[str, NDArray[Any]]:
    """The two arrays that `Record.strings` reads."""
    encoded = [string.encode("utf-8", "surrogatepass") for string in strings]
    return {
        f"{name}_utf8": np.frombuffer(b"".join(encoded), np.uint8),
        f"{name}_offsets": offsets_of([len(string) for string in encoded]),
    }


def prefixed(prefix: str, fields: Mapping[str, Any]) -> dict[str, Any]:
    """The fields under names that `Record.part` finds."""
    return {prefix + name: value for name, value in fields.items()}


def write(path: FilePath, kind: str, fields: Mapping[str, Any], *, compress: bool) -> None:
    """Save the fields: each array as a member, and the rest in the header."""
    arrays = {name: value for name, value in fields.items() if isinstance(value, np.ndarray)}
    values = {name: value for name, value in fields.items() if name not in arrays}
    header = {"format": "fastaspect", "version": FORMAT_VERSION, "kind": kind, "values": values}
    arrays[_HEADER] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    compress &= sum(array.nbytes for array in arrays.values()) < MAX_UNPACKED_BYTES // 2
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            # A ZipInfo has a fixed date, so equal models give equal files.
            member = zipfile.ZipInfo(f"{name}.npy")
            member.compress_type = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
            with archive.open(member, "w", force_zip64=True) as stream:
                np.save(stream, np.asarray(array, order="C"), allow_pickle=False)


class Record:
    """A saved file's fields. Each getter checks its field, so kernels can trust the result."""

    def __init__(
        self,
        kind: str,
        values: dict[str, Any],
        arrays: dict[str, NDArray[Any]],
        version: int = FORMAT_VERSION,
    ) -> None:
        self.kind = kind
        self.version = version
        self._values = values
        self._arrays = arrays

    def __contains__(self, name: str) -> bool:
        return name in self._arrays or self._values.get(name) is not None

    def part(self, prefix: str) -> "Record":
        """The fields whose names start with `prefix`, without it."""

        def within(fields: dict[str, Any]) -> dict[str, Any]:
            return {k.removeprefix(prefix): v for k, v in fields.items() if k.startswith(prefix)}

        return Record(self.kind, within(self._values), within(self._arrays), self.version)

    def with_defaults(self, **fields: Any) -> "Record":
        """The record with these arrays and values, where it has none of that name."""
        arrays = {name: value for name, value in fields.items() if isinstance(value, np.ndarray)}
        values = {name: value for name, value in fields.items() if name not in arrays}
        return Record(self.kind, values | self._values, arrays | self._arrays, self.version)

    def value(self, name: str, kind: type[_Value]) -> _Value:
        value = self._values.get(name)
        if not isinstance(value, kind) or (isinstance(value, float) and not math.isfinite(value)):
            raise InputError(f"{name} is missing or is not a valid {kind.__name__}")
        return value

    def array(
        self,
        name: str,
        dtype: type[np.generic],
        *shape: int | None,
        within: tuple[float, float] | None = (-1e30, 1e30),
    ) -> NDArray[Any]:
        """An array of this type and shape (None is any length), with no value outside `within`."""
        array = self._arrays.get(name)
        if array is None or array.dtype != dtype or array.ndim != len(shape):
            raise InputError(f"{name} is missing or has the wrong type")
        if any(want not in (None, got) for want, got in zip(shape, array.shape, strict=True)):
            raise InputError(f"{name} has the shape {array.shape}, not {shape}")
        if within and array.size:
            low, high = within
            if not (low <= array.min().item() and array.max().item() <= high):
                raise InputError(f"{name} holds values outside {low:g} to {high:g}")
        return array

    def probabilities(self, name: str, *shape: int | None) -> NDArray[np.float32]:
        return self.array(name, np.float32, *shape, within=(0, 1))

    def ids(self, name: str, count: int, *shape: int | None) -> Ids:
        """Indices into something that has `count` items."""
        return self.array(name, np.int32, *shape, within=(0, count - 1))

    def offsets(self, name: str, total: int) -> Ints:
        offsets = self.array(name, np.int64, None, within=(0, total))
        if not len(offsets) or offsets[0] or offsets[-1] != total or np.any(np.diff(offsets) < 0):
            raise InputError(f"{name} does not run from 0 to {total}")
        return offsets

    def strings(self, name: str) -> tuple[str, ...]:
        data = self.array(f"{name}_utf8", np.uint8, None, within=None).data
        bounds = pairwise(self.offsets(f"{name}_offsets", len(data)).tolist())
        try:
            return tuple(str(data[start:stop], "utf-8", "surrogatepass") for start, stop in bounds)
        except UnicodeDecodeError:
            raise InputError(f"{name} is not text") from None


@contextmanager
def reading(path: FilePath) -> Iterator[Record]:
    """Open a saved file. An InputError inside the block is reported as damage to that file."""
    with open(path, "rb") as file:
        try:
            arrays = _read_members(file)
            header = json.loads(arrays.pop(_HEADER, np.zeros(0, np.uint8)).tobytes())
        except LimitError:
            raise
        except _DAMAGE as error:
            raise FileFormatError(
                f"{os.fspath(path)} is not a saved model or corpus, or is damaged ({error})"
            ) from None
    try:
        fields = Record("", header if isinstance(header, dict) else {}, {})
        version = fields.value("version", int)
        if fields.value("format", str) != "fastaspect" or version < 1:
            raise InputError("its header is not ours")
        if version > FORMAT_VERSION:
            raise FileFormatError(
                f"{os.fspath(path)} has format version {version}, newer than this release's "
                f"{FORMAT_VERSION}; upgrade fastaspect to open it"
            )
        yield Record(fields.value("kind", str), fields.value("values", dict), arrays, version)
    except (FileFormatError, LimitError):
        raise
    except InputError as error:
        raise FileFormatError(f"{os.fspath(path)} is damaged: {error}") from None


def _read_members(file: IO[bytes]) -> dict[str, NDArray[Any]]:
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
            raise ValueError("unknown compression")
        # Only what unpacking adds counts, so a large uncompressed corpus opens.
        growth = sum(member.file_size for member in members) - os.fstat(file.fileno()).st_size
        check_limit("the unpacked size of the file in bytes", growth, MAX_UNPACKED_BYTES)
        return {m.filename.removesuffix(".npy"): _read_array(archive, m) for m in members}


def _read_array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> NDArray[Any]:
    with archive.open(member) as stream:
        if np.lib.format.read_magic(stream) != (1, 0):
            raise ValueError(f"{member.filename} has an unknown layout")
        shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
        if dtype.kind not in "biuf":
            raise ValueError(f"{member.filename} does not hold numbers")
        # NumPy would allocate what the header promises before reading any of it.
        if math.prod(shape) * dtype.itemsize != member.file_size - stream.tell():
            raise ValueError(f"{member.filename} does not hold what its header promises")
        stream.seek(0)
        return np.asarray(np.lib.format.read_array(stream, allow_pickle=False), order="C")
