"""What can be claimed of a routing, and the words for it."""

from typing import Literal

Claim = Literal["paths", "minimal", "deadlock"]


def statement(routing: str, network: str, claim: Claim) -> str:
    """A claim about a routing, in the words that every method gives it."""
    ending = {"paths": "", "minimal": " by a shortest route", "deadlock": " and cannot deadlock"}[claim]
    return f"{routing} routing on {network} delivers every packet{ending}"
