"""Run the searches for an embedding side by side. They only propose a map, which verify/ then checks."""

from dataclasses import replace
from functools import cached_property
from itertools import count

import numpy as np

from topocert.algorithms.embedding.link_paths import find_paths
from topocert.algorithms.embedding.search.annealing import anneal
from topocert.algorithms.embedding.search.clauses import Formula
from topocert.algorithms.embedding.search.detours import Cables, negotiate
from topocert.algorithms.embedding.search.first_fit import first_fit
from topocert.algorithms.embedding.search.graph import MAX_NODES, DenseGraph
from topocert.algorithms.embedding.search.part import misfit
from topocert.algorithms.embedding.search.rotations import as_line
from topocert.algorithms.embedding.search.steps import Steps, attempt, race
from topocert.algorithms.embedding.search.subgraph import Host, find_subgraph, pinned
from topocert.algorithms.embedding.search.symmetry import orbits
from topocert.algorithms.embedding.search.window import window
from topocert.verify.embedding.answers import PINNED_SEARCH, SAT_ENCODING, SEARCH_ALONE, check_proposal
from topocert.verify.embedding.congestion import bottleneck
from topocert.verify.embedding.measure import EmbeddingEvidence
from topocert.verify.embedding.obstacles import Question, addresses, countable, names
from topocert.verify.graphs.distance import distances_from
from topocert.verify.graphs.links import NONE, Ints, Links
from topocert.verify.network import FormulaNetwork, ListedNetwork, Network
from topocert.verify.placement import Demand, Paths, listed, number_type
from topocert.verify.result import Result, Verdict

ROUNDS = 40
MAX_FIRST_FIT = 2**17
SMALL_GUEST = 2**10
"""Up to this many nodes, a first fit is quicker than counting, and is tried before it."""
SMALL_WINDOWS = 8, 16, 64
WINDOWS = *SMALL_WINDOWS, MAX_NODES // 16, MAX_NODES // 4, MAX_NODES
"""The nodes in a piece of a large host. Only the small pieces are searched for paths of several hops."""
MAX_WINDOW_PORTS = 2**22
"""In a whole piece."""
BRIEF_WORK = 2**26
CERTIFIED_SYMMETRY_ENTRIES = 2**17


class Searcher:
    """Searches one host for any guests, and keeps its distances and symmetries between questions."""

    def __init__(
        self, host: Network, seed: int = 0, head_start: int = 2**22, jobs: int | None = None
    ) -> None:
        """`head_start` is the work that the other searches get before the SAT solver joins them."""
        self.network, self.seed, self._head_start, self._jobs = host, seed, head_start, jobs

    @cached_property
    def _host(self) -> Host:
        return Host(DenseGraph.of(self.network.links))

    @cached_property
    def _distance(self) -> Ints:
        """The hops between each pair of host nodes, along the direction of the links."""
        if not self.network.directed:
            return self._host.graph.distance
        return distances_from(self.network.links, np.arange(self.network.size)).astype(np.int64)

    def at_once(self, question: Question) -> Result | None:
        """An embedding of a small guest, if a greedy try or a brief search of a small piece of the host finds one."""
        if question.nodes > SMALL_GUEST:
            return None
        if (fitted := self._first_fit(question)) or self.network.size <= 16 * SMALL_WINDOWS[-1]:
            return fitted
        return attempt(self._in_window(question, SMALL_WINDOWS), BRIEF_WORK)

    def _first_fit(self, question: Question) -> Result | None:
        """An embedding of dilation 1, if the first few tries find one."""
        guest = question.guest
        if question.nodes > MAX_FIRST_FIT or question.pins or not question.two_way or not countable(guest):
            return None
        if question.copies * len(guest.links) > 8 * MAX_FIRST_FIT or guest.links.has_parallel:
            return None
        images = first_fit(guest.links, question.copies, self.network, self.seed)
        return None if images is None else _checked(question, np.array(images, number_type(self.network)))

    def decide(self, question: Question) -> Steps[Result]:
        """The answer of whichever search ends first."""
        if question.nodes > SMALL_GUEST and (fitted := self._first_fit(question)):
            return fitted
        jobs = [self._as_line(question)]
        if question.nodes <= MAX_NODES:
            guest = DenseGraph.of(question.guest.links, question.copies)
            if self.network.size > MAX_NODES:
                jobs.append(self._in_window(question, WINDOWS))
            elif question.hops == 1 or not len(guest.links):
                jobs.append(self._on_links(question, guest, exact=True))
            else:
                jobs.append(self._stretched(question, guest))
        if (found := (yield from race(jobs))) is not None:
            return found
        reason = (
            "No construction or counting argument decides this, and the search is complete only for hosts of up "
            f"to {MAX_NODES:,} nodes."
        )
        return Result(question.claim, Verdict.UNKNOWN, method="search", reason=reason)

    def _as_line(self, question: Question) -> Steps[Result | None]:
        line = as_line(question)
        return None if line is None else _checked(question, (yield from line.placed(question, self.seed)))

    def _in_window(self, question: Question, sizes: tuple[int, ...]) -> Steps[Result | None]:
        """Search pieces of the host that have so many nodes. Finding nothing there proves nothing."""
        ports = self.network.ports if isinstance(self.network, FormulaNetwork) else 0

        def within(size: int) -> Steps[Result | None]:
            yield size * size * 8
            guest = DenseGraph.of(question.guest.links, question.copies)
            nodes, piece = window(self.network, size, [at for _, at in question.pins])
            pins = tuple((node, nodes.index(at)) for node, at in question.pins)
            number: Ints = np.array(nodes, number_type(self.network))
            if question.dilation == 1 or not len(guest.links) or size not in SMALL_WINDOWS:
                needed = _links_needed(guest, question)
                images = yield from find_subgraph(needed, Host(piece), self.seed, pins=pins, jobs=self._jobs)
                return None if images is None else _checked(question, number[images])
            links = Links(len(nodes), *np.nonzero(piece.count))
            part = ListedNetwork(self.network.name, range(len(nodes)), links, self.network.directed)
            searcher = Searcher(part, self.seed, head_start=size**4, jobs=self._jobs)
            found = yield from searcher.decide(replace(question, host=part, pins=pins))
            if not found:
                return None
            assert isinstance(found.evidence, EmbeddingEvidence)
            images, paths = found.evidence.placement.images.ravel(), found.evidence.paths
            return _checked(question, number[images], paths and Paths(paths.start, number[paths.nodes]))

        fitting = (size for size in sizes if question.nodes <= size and size * ports <= MAX_WINDOW_PORTS)
        return (yield from race(map(within, fitting)))

    def _on_links(self, question: Question, guest: DenseGraph, exact: bool) -> Steps[Result | None]:
        """Search for an embedding of dilation 1. If `exact`, finding none refutes the claim."""
        found = yield from self._place(question, _links_needed(guest, question), self._host, exact)
        return _checked(question, found) if isinstance(found, np.ndarray) else found

    def _place(
        self, question: Question, guest: DenseGraph, host: Host, exact: bool
    ) -> Steps[Ints | Result | None]:
        """A placement. If there is none and that settles the question, its refutation."""
        job, spent = find_subgraph(guest, host, self.seed, pins=question.pins, jobs=self._jobs), 0
        try:
            while True:
                spent += (work := next(job))
                yield work
        except StopIteration as end:
            images: Ints | None = end.value
        if images is not None or not exact:
            return images
        if question.pins:
            reason = "The search ruled out every placement that keeps the pins."
            return question.refuted("pin", reason, None, "search", (PINNED_SEARCH,))
        symmetries = host.symmetries[: CERTIFIED_SYMMETRY_ENTRIES // host.graph.size]
        nodes = misfit(guest, host, spent, self.seed)
        part, size = guest.part(nodes), question.guest.size
        shown, reason = {}, "The search ruled out every placement."
        if len(nodes) < guest.size:
            own, copies = [node % size for node in sorted(nodes)], len({node // size for node in nodes})
            shown = {"guest": addresses(question.guest, own)}
            reason = (
                f"These {len(nodes)} guest nodes{f' of {copies} copies' * (copies > 1)}, with the "
                f"{len(part.links) // 2} links among them, already do not fit: {names(question.guest, own, 32)}."
            )
        # The checker's search does not count parallel links.
        witness = {"nodes": nodes, "symmetries": symmetries} if part.count.max() <= 1 else None
        return question.refuted("part", reason, witness, "search", (SEARCH_ALONE,), **shown)

    def _stretched(self, question: Question, guest: DenseGraph) -> Steps[Result | None]:
        cables, rng = Cables(self.network, question.two_way), np.random.default_rng(self.seed)

        def annealed(sweeps: int, start: Ints | None = None) -> Steps[Result | None]:
            if question.pins:  # Annealing would move them.
                return None
            images = yield from anneal(guest, self._host.graph, question.hops, sweeps, rng, start)
            return (yield from self._routed(question, images, cables))

        def annealing() -> Steps[Result | None]:
            for run in count(1):
                if found := (yield from annealed(8 * (run & -run) ** 2)):
                    break
            return found

        def near_enough() -> Steps[Result | None]:
            """Congestion aside, guest links must join host nodes that are within the dilation."""
            near = (self._distance > 0) & (self._distance <= (question.hops or self.network.size))
            host = Host(DenseGraph(near.astype(np.int32)), alike=self._host)
            found = yield from self._place(question, DenseGraph(np.minimum(guest.count, 1)), host, exact=True)
            if not isinstance(found, np.ndarray):
                return found
            # Annealing shortens the links, but is blind to their direction.
            return (yield from annealed(4, found)) or (yield from self._routed(question, found, cables))

        # The first is the quickest way to short links, where the others would take any within the bounds.
        if found := (yield from annealed(2)):
            return found
        exact = [self._solved(question, guest, cables)] if question.congestion else []
        on_links = self._on_links(question, guest, exact=False)
        loose = [] if question.pins else [annealing()]
        return (yield from race([on_links, near_enough(), *loose, *exact]))

    def _routed(self, question: Question, images: Ints, cables: Cables) -> Steps[Result | None]:
        source, target = images[_pairs(question)].T
        distance = self._distance[source, target].astype(np.int64)
        if distance.min() == NONE or distance.max() > (question.hops or self.network.size):
            return None
        if question.congestion is None:
            return _checked(question, images)
        demand = Demand(
            self.network, question.two_way, source, target, distance, question.hops, question.congestion
        )
        if bottleneck(demand).bound > question.congestion:
            return None
        paths = yield from negotiate(demand, cables, ROUNDS)
        return None if paths is None else _checked(question, images, paths)

    def _solved(self, question: Question, guest: DenseGraph, cables: Cables) -> Steps[Result | None]:
        assert question.congestion is not None
        yield self._head_start
        size = self.network.size
        room = self.network.links.degree * min(question.congestion, len(question.guest.links))
        options = pinned(room >= guest.count.sum(axis=1)[:, None], question.pins)
        if not question.pins:
            # Some automorphism of the host takes any one guest node to the least node of its orbit.
            options[guest.middle_first[0]] &= orbits(size, self._host.symmetries) == np.arange(size)
        formula = Formula(cables, question.hops, question.congestion)
        pairs = [(u, v) for u, v in _pairs(question).tolist()]
        found = yield from formula.solve([np.flatnonzero(row).tolist() for row in options], pairs, apart=True)
        if found is False:
            reason = "No placement has paths within both bounds."
            return question.refuted("solver", reason, None, "sat", (SAT_ENCODING,))
        return found and _checked(question, *found)


def _links_needed(guest: DenseGraph, question: Question) -> DenseGraph:
    """At dilation 1, how many host links each pair needs."""
    most = int(guest.count.max()) or 1
    return guest if most == 1 else DenseGraph(-(-guest.count // min(question.congestion or most, most)))


def _pairs(question: Question) -> Ints:
    """The ends of each guest link, copy after copy, in the order in which their paths are checked."""
    ends = np.stack(listed(question.guest, question.host, []).guest_links, axis=1)
    return np.concatenate([ends + copy * question.guest.size for copy in range(question.copies)])


def _checked(question: Question, images: Ints, paths: Paths | None = None) -> Result:
    return check_proposal(question, images, find_paths if paths is None else lambda _: paths)
