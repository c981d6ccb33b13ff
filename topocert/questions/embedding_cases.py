"""`embed` with pins, failures or every pair of ends: reading those options, and answering case after case."""

from collections import deque
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from topocert.algorithms.embedding.link_paths import find_paths
from topocert.algorithms.embedding.search.rotations import Line, as_line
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
MAPS_KEPT = 32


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
    """Answers many questions that differ little. An earlier map often fits the next, or is soon mended."""

    def __init__(self, method: Method, seed: int, certify: bool) -> None:
        self._method, self._seed, self._certify = method, seed, certify
        self._maps: deque[list[Address]] = deque(maxlen=MAPS_KEPT)
        """The host address of each guest node, in the maps that were found last. The latest is first."""

    def __call__(self, question: Question) -> Result:
        line = as_line(question)
        if line is None and (images := self._earlier_that_fits(question)) is not None:
            return check_proposal(question, images, find_paths)
        if line is not None and (images := self._mended(question, line)) is not None:
            found = check_proposal(question, images, find_paths)
        else:
            # Another seed puts the map elsewhere, so that few failures break all that are kept.
            answers = Answers(
                question.guest, question.host, self._method, True, self._seed + len(self._maps), 1
            )
            found = answers.decide(question, None, self._certify)
        if found and isinstance(found.evidence, EmbeddingEvidence):
            addresses = question.host.addresses
            self._maps.appendleft([addresses[at] for at in found.evidence.placement.images.ravel().tolist()])
        return found

    def _mended(self, question: Question, line: Line) -> Ints | None:
        if not self._maps:
            return None
        like, size = _numbered(question.host, self._maps[0]), question.guest.size
        along = like[line.order] if len(like) == size else like
        return attempt(line.placed(question, self._seed, along), ROTATION_WORK * (size + 16))

    def _earlier_that_fits(self, question: Question) -> Ints | None:
        """One that still has every guest link on a host link."""
        for earlier in self._maps:
            like, links = _numbered(question.host, earlier), question.guest.links
            if len(like) != question.nodes or like.min() == NONE or links.has_parallel:
                continue
            ends = (like.reshape(question.copies, -1)[:, end].ravel() for end in (links.tail, links.head))
            if question.host.linked_in_bulk(*ends).all() and all(like[u] == at for u, at in question.pins):
                return like
        return None


def _numbered(host: Network, addresses: list[Address]) -> Ints:
    """NONE for a node that has failed."""
    numbers = host.numbers
    return np.array([numbers.get(address, NONE) for address in addresses])
