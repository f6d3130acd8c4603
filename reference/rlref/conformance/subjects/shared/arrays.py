"""Other libraries' arrays, on any device. None of those libraries is imported here."""

import sys
from typing import Any

import numpy as np


def on_the_host(value: Any) -> Any:
    """The same numbers, in a form that NumPy reads. JAX's arrays need no help."""
    if isinstance(value, np.ndarray | float | int):
        return value
    if isinstance(value, list | tuple):
        return [on_the_host(each) for each in value]
    if hasattr(value, "detach"):  # PyTorch
        return value.detach().cpu().numpy()
    if hasattr(value, "__cuda_array_interface__") and hasattr(value, "get"):  # CuPy
        return value.get()
    return value


def as_array(value: Any) -> Any:
    return np.asarray(on_the_host(value))


def in_the_library_of(example: Any, numbers: Any) -> Any:
    """Code that gives PyTorch's or CuPy's arrays may take no others."""
    if hasattr(example, "detach"):
        return sys.modules["torch"].as_tensor(numbers, device=example.device)
    if type(example).__module__.startswith("cupy"):
        return sys.modules["cupy"].asarray(numbers)
    return numbers
