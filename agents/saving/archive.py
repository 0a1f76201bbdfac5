"""The container of a saved run: a zip of JSON and `.npy` files, read within limits."""

import json
import math
import zipfile
from collections.abc import Mapping
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import DTypeLike, NDArray

HEADER = "run.json"
LARGEST_HEADER = 32_000_000  # bytes
LARGEST_CONTENTS = 1_000_000_000  # bytes, unpacked

Arrays = dict[str, NDArray[Any]]


# What NumPy lets through from parsing a damaged .npy header. Python 3.13.0's tokenizer adds SystemError.
HEADER_FAULTS = ValueError, TypeError, LookupError, RecursionError, SyntaxError, TokenError, SystemError


class Damaged(ValueError):
    """Raised for a saved file that is not valid. The message names the part at fault."""


def require(holds: object, part: str) -> None:
    if not holds:
        raise Damaged(f"{part} is not valid")


def as_json(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":"), default=_plain).encode()


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else type(value).__name__


def fits(header: bytes, arrays: Mapping[str, NDArray[Any]]) -> bool:
    contents = len(header) + sum(array.nbytes + 512 for array in arrays.values())
    return len(header) <= LARGEST_HEADER and contents <= LARGEST_CONTENTS


def write_archive(file: IO[bytes], header: bytes, arrays: Mapping[str, NDArray[Any]]) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(HEADER, header)
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                npy.write_array(member, np.ascontiguousarray(array), (1, 0), allow_pickle=False)


class Archive:
    """An open saved file, whose header and arrays are checked as they are read."""

    def __init__(self, file: IO[bytes]) -> None:
        self._zip = zipfile.ZipFile(file)

    @property
    def oversized(self) -> bool:
        unpacked = sum(member.file_size for member in self._zip.infolist())
        return unpacked > LARGEST_CONTENTS or self._member(HEADER).file_size > LARGEST_HEADER

    def header(self) -> Any:
        member = self._member(HEADER)
        with self._zip.open(member) as file:
            return json.loads(file.read(member.file_size))  # without a size, a lying member is unpacked whole

    def array(self, name: str, dtype: DTypeLike, shape: tuple[int | None, ...]) -> NDArray[Any]:
        """The array of exactly this type and shape. None stands for any length."""
        member = self._member(f"{name}.npy")
        with self._zip.open(member) as file:
            require(npy.read_magic(file) == (1, 0), name)
            found, by_columns, kind = npy.read_array_header_1_0(file)
            require(kind == np.dtype(dtype) and not by_columns, f"the type of {name}")
            size = math.prod(found) * kind.itemsize
            require(
                len(found) == len(shape)
                and all(wanted in (None, length) for wanted, length in zip(shape, found, strict=True))
                and size == member.file_size - file.tell(),
                f"the shape of {name}",
            )
            return np.frombuffer(file.read(size), dtype).reshape(found).copy()

    def _member(self, name: str) -> zipfile.ZipInfo:
        try:
            member = self._zip.getinfo(name)
        except KeyError:
            raise Damaged(f"{name} is missing") from None
        require(member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED), f"the packing of {name}")
        return member


def within(values: Any, low: float, high: float) -> bool:
    """Whether all are from `low` to `high`. NaN is not."""
    return not np.size(values) or bool(low <= np.min(values) and np.max(values) <= high)
