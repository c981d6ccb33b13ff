"""`embed` with pins, failures or every pair of ends: reading those options, and answering case after case."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from topocert.algorithms.embedding.link_paths import find_paths
from topocert.algorithms.embedding.search.rotations import as_line
from topocert.algorithms.embedding.search.steps import attempt
from topocert.formats.addresses import load_address
from topocert.names import NetworkLike, load_network
from topocert.questions.deciding import Method
from topocert.questions.embedding import Answers
from topocert.verify.embedding.answers import check_proposal
from topocert.verify.embedding.measure import EmbeddingEvidence
from topocert.verify.embedding.obstacles import Question
from topocert.verify.graphs.links import NONE, Ints
from topocert.verify.network import Address, Network, show
from topocert.verify.result import Result
from topocert.verify.runtime.errors import InputError

PinsLike = str | Sequence[str] | Mapping[Address, Address]

_FEWEST_NODES = {"ring": 3, "path": 1}
ROTATION_WORK = 2**16
"""For each guest node, before the other ways to answer get their turn."""


def kind_through_all(guest: NetworkLike) -> str | None:
    """The family of `ring:all` or `path:all`, and None for any other guest."""
    kind, _, size = "".join(guest.lower().split()).partition(":") if isinstance(guest, str) else ("", "", "")
    return kind if kind in _FEWEST_NODES and size == "all" else None


@cache
def line_through(kind: str, nodes: int) -> Network:
    """The ring or path of so many nodes. If they are too few, the smallest, which then does not fit."""
    return load_network(f"{kind}:{max(nodes, _FEWEST_NODES[kind])}")


def read_pins(given: PinsLike, guest: Network, host: Network) -> tuple[tuple[int, int], ...]:
    """The numbers of each pinned guest node and of its host node."""
    texts = [given] if isinstance(given, str) else given
    pins: dict[int, int] = {}
    for one, other in given.items() if isinstance(given, Mapping) else map(_two_sides, texts):
        node, at = guest.number(load_address(guest, one)), host.number(load_address(host, other))
        if pins.setdefault(node, at) != at:
            raise InputError(f"the guest node {show(guest.address(node))} is pinned to two host nodes")
    return tuple(pins.items())


def _two_sides(text: object) -> list[str]:
    if not isinstance(text, str) or text.count("=") != 1:
        raise InputError(f"{text!r} is not a pin: write GUEST=HOST, as in 0,0=1,1")
    return text.split("=")


class CaseByCase:
    """Answers many questions that differ little. The last map often fits the next, or is soon mended."""

    def __init__(self, method: Method, seed: int, certify: bool) -> None:
        self._method, self._seed, self._certify = method, seed, certify
        self._last: list[Address] = []
        """The host address of each guest node, in the last map."""

    def __call__(self, question: Question) -> Result:
        if (images := self._like_the_last(question)) is not None:
            found = check_proposal(question, images, find_paths)
        else:
            answers = Answers(question.guest, question.host, self._method, True, self._seed, 1)
            found = answers.decide(question, None, self._certify)
        if found and isinstance(found.evidence, EmbeddingEvidence):
            addresses = question.host.addresses
            self._last = [addresses[at] for at in found.evidence.placement.images.ravel().tolist()]
        return found

    def _like_the_last(self, question: Question) -> Ints | None:
        if not self._last:
            return None
        numbers, guest = question.host.numbers, question.guest
        like = np.array([numbers.get(address, NONE) for address in self._last])
        if (line := as_line(question)) is not None:
            along = like[line.order] if len(like) == guest.size else like
            return attempt(line.placed(question, self._seed, along), ROTATION_WORK * (guest.size + 16))
        if len(like) != question.nodes or like.min() == NONE or guest.links.has_parallel:
            return None
        copies = like.reshape(question.copies, -1)
        ends = (copies[:, end].ravel() for end in (guest.links.tail, guest.links.head))
        fits = question.host.linked_in_bulk(*ends).all() and all(
            like[node] == at for node, at in question.pins
        )
        return like if fits else None
