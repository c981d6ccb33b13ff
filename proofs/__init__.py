"""Theorems about the functions in algorithms/, and the claims of the five papers."""

from importlib import import_module
from typing import Any


def certifier(module: str, name: str) -> Any:
    """The function of that name in the certifier of the paper whose algorithms/ folder has the module, or None."""
    paper = module.partition(".")[0]
    return (
        None if paper == "networks" else getattr(import_module(f"{__name__}.{paper}.certifier"), name, None)
    )
