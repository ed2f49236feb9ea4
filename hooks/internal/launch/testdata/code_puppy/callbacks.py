"""A stand-in for Code Puppy's registry of callbacks."""

from collections.abc import Callable
from typing import Any

registered: dict[str, tuple[Callable[..., Any], bool]] = {}


def register_callback(
    phase: str, func: Callable[..., Any], fail_closed: bool = False
) -> None:
    registered[phase] = (func, fail_closed)
