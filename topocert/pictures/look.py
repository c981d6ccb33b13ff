"""What a user may choose about a picture of a network."""

from typing import Literal, NamedTuple, get_args

from topocert.verify.network import FormulaNetwork, Network, is_integer
from topocert.verify.runtime.errors import InputError

Labels = Literal["plain", "binary"]


class Look(NamedTuple):
    bits: int | None = None
    """The digits of each label, if they are binary."""
    titled: bool = True


PLAIN = Look()


def look_of(network: Network, labels: str, no_title: bool) -> Look:
    """The look that the options ask for. Of a guest and a host, the network is the host."""
    if labels not in get_args(Labels):
        raise InputError(f"the labels must be plain or binary, not {labels!r}")
    if labels == "plain":
        return Look(None, not no_title)
    nodes = [network.address(network.size - 1)] if isinstance(network, FormulaNetwork) else network.addresses
    if not all(is_integer(node) and node >= 0 for node in nodes):
        raise InputError(
            f"binary labels need nodes that are numbers from 0, which those of {network.name} are not"
        )
    return Look(max(int(max(nodes)).bit_length(), 1), not no_title)
