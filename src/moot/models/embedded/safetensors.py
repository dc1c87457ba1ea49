"""Read a safetensors file one tensor at a time, as float32: NumPy has no bfloat16."""

from pathlib import Path

import numpy as np
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray

_STORED_AS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}


def tensors_in(file: Path) -> dict[str, LocalTensor]:
    """Raises ValueError if the file is damaged or already quantised."""
    size, tensors = file.stat().st_size, SafetensorsLocal(file).tensors
    for name, tensor in tensors.items():
        if tensor.data_range.offset + tensor.data_range.size > size:
            raise ValueError(f"{file.name} is cut short")
        if tensor.dtype not in _STORED_AS:
            raise ValueError(f"{name} is stored as {tensor.dtype}")
    return tensors


def values_of(tensor: LocalTensor) -> NDArray[np.float32]:
    # Read, not mapped: Windows can't delete a file while it is mapped.
    where = tensor.data_range
    raw = np.fromfile(where.filename, np.uint8, where.size, offset=where.offset)
    values = raw.view(_STORED_AS[tensor.dtype])
    if tensor.dtype == "BF16":  # the upper half of a float32
        values = np.left_shift(values, 16, dtype=np.uint32).view(np.float32)
    return values.astype(np.float32, copy=False).reshape(tensor.shape)
