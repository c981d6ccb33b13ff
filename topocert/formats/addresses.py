"""From an address as someone typed it, in an option or a file, to a node of the network."""

import ast
import difflib
import re

from topocert.verify.headers import WANTED, as_header
from topocert.verify.hop import Header
from topocert.verify.network import Address, FormulaNetwork, Network, is_integer, show
from topocert.verify.runtime.errors import InputError


def find_address(network: Network, given: object) -> Address | None:
    """The node that 45, "0x2d", "3,1", [3, 1] or a name stands for. A name is tried as it is written first."""
    candidates = [_as_tuple(given)]
    if isinstance(given, str):
        text = given.strip()
        parts = re.split(r"\s*,\s*|\s+", text.strip("()[]").strip().rstrip(","))
        numbers = [_as_number(part) for part in parts]
        candidates += [text, *numbers[: len(numbers) == 1], tuple(numbers)]
    elif is_integer(given):
        candidates += [str(given), (given,)]
    return next((network.address(network.number(c)) for c in candidates if c in network), None)


def other_reading(network: Network, name: str) -> str | None:
    """The other notation that a typed number could be in, if any: 3_1 may be coordinates, and 0101 binary."""
    if re.fullmatch(r"[0-9]+(?:_[0-9]+)+", name):
        return "coordinates"
    if re.fullmatch(r"[1-9][0-9]{0,2}\.000", name) and int(name.replace(".", "")) in network:
        return "thousands"
    padded = isinstance(network, FormulaNetwork) and len(name) >= (network.size - 1).bit_length()
    return "binary, which is written with 0b in front" if padded and re.fullmatch("0+1[01]+", name) else None


def load_address(network: Network, given: object) -> Address:
    if (address := find_address(network, given)) is not None:
        if (
            isinstance(given, str)
            and given.strip() not in network
            and (other := other_reading(network, given.strip()))
        ):
            raise InputError(f"'{given}' could be the node {show(address)}, or be in {other}.")
        return address
    if isinstance(network, FormulaNetwork):
        hint = f"Its nodes run from {show(network.address(0))} to {show(network.address(network.size - 1))}."
    else:
        names = {show(address).casefold(): address for address in network.addresses}
        nearest = difflib.get_close_matches(str(given).casefold(), list(names)[:100_000], 1)
        hint = (
            f"Did you mean '{show(names[nearest[0]])}'?"
            if nearest
            else f"Its first is '{show(network.address(0))}'."
        )
    raise InputError(f"{network.name} has no node '{show(given)}'. {hint}")


def _as_tuple(value: object) -> object:
    return tuple(map(_as_tuple, value)) if isinstance(value, list | tuple) else value


def _as_number(text: str) -> object:
    try:
        return int(text, 0 if text[1:2].isalpha() else 10)
    except ValueError:
        return text


def parse_header(text: str) -> Header | None:
    """5, or a tuple such as 0,2,1 or (0, 2, 1). None if the text is neither."""
    if not re.fullmatch(r"[-+0-9,()\s]{1,2000}", text):
        return None
    try:
        return as_header(ast.literal_eval(text.strip()))
    except (SyntaxError, ValueError):
        return None


def load_header(given: object) -> Header:
    header = parse_header(given) if isinstance(given, str) else as_header(given)
    if header is None:
        raise InputError(f"a header is {WANTED}, not {given!r:.80}")
    return header
