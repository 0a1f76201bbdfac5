"""Marks the functions and classes that the loop is made of, without importing Numba."""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

not_yet_registered: list[Callable[..., Any]] = []


def kernel(function: Function) -> Function:
    """Leave `function` as it is, and let compiled code call it. It must not allocate.

    On a NamedTuple, this does the same for `[]`, and for other methods if all its fields have one type.
    """
    not_yet_registered.append(function)
    return function
