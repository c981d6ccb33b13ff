"""Theorems about the functions in algorithms/, and the claims of the five papers."""

from importlib import import_module
from typing import Any, Literal

from topocert.algorithms.family import traits
from topocert.verify.network import Network


def certifier(
    network: Network, name: Literal["certify_routing", "certify_embedding", "distances_at_any_size"]
) -> Any:
    """That function of the paper that serves the network's family, or None. It is loaded late, as it needs z3."""
    paper = traits(network).paper
    return paper and getattr(import_module(f"{__name__}.{paper}.certifier"), name, None)
