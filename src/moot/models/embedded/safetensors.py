"""Read a safetensors file one tensor at a time. NumPy has no bfloat16, so libraries can't."""

import json
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_STORED_AS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}


@dataclass(frozen=True)
class Tensor:
    file: Path
    offset: int
    dtype: str
    shape: tuple[int, ...]

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    def read(self) -> NDArray[np.float32]:
        raw = np.fromfile(self.file, _STORED_AS[self.dtype], self.count, offset=self.offset)
        if self.dtype == "BF16":  # the upper half of a float32
            raw = np.left_shift(raw, 16, dtype=np.uint32).view(np.float32)
        return raw.astype(np.float32, copy=False).reshape(self.shape)


def tensors_in(file: Path) -> dict[str, Tensor]:
    """Raises ValueError if the file is damaged or already quantised."""
    size = file.stat().st_size
    with file.open("rb") as stream:
        start = 8 + int.from_bytes(stream.read(8), "little")
        if start > size:
            raise ValueError(f"{file.name} is not a safetensors file")
        header = json.loads(stream.read(start - 8))
    header.pop("__metadata__", None)
    tensors = {}
    for name, entry in header.items():
        begin, end = entry["data_offsets"]
        if start + end > size:
            raise ValueError(f"{file.name} is cut short")
        if entry["dtype"] not in _STORED_AS:
            raise ValueError(f"{name} is stored as {entry['dtype']}")
        tensors[name] = Tensor(file, start + begin, entry["dtype"], tuple(entry["shape"]))
    return tensors
