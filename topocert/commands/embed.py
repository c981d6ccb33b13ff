"""Does a guest fit a host?"""

from collections.abc import Mapping
from functools import partial
from typing import Any, Literal

from topocert.algorithms.family import traits
from topocert.formats.output import PathLike
from topocert.names import NetworkLike, load_network
from topocert.pictures.look import Labels
from topocert.questions.answering import Posed, answer
from topocert.questions.deciding import Method, certified, check_method, require_positive
from topocert.questions.embedding import Answers
from topocert.questions.embedding_cases import CaseByCase, PinsLike, kind_through_all, line_through, read_pins
from topocert.sweeps.ranges import RangesLike
from topocert.verify.embedding.answers import BOUNDS, after_certifying
from topocert.verify.embedding.measure import EmbeddingEvidence
from topocert.verify.embedding.obstacles import Question
from topocert.verify.network import is_integer
from topocert.verify.ranges import Ranges
from topocert.verify.result import Result
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import overtime


def embed(
    guest: NetworkLike,
    host: NetworkLike,
    *,
    dilation: int | None = None,
    congestion: int | None = None,
    minimise: Literal["dilation", "congestion"] | None = None,
    copies: int | str = 1,
    pin: PinsLike = (),
    between: Literal["all"] | None = None,
    faults: int | None = None,
    node_faults: int | None = None,
    method: Method = "auto",
    output: PathLike | None = None,
    certificate: PathLike | None = None,
    timeout: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
    for_: RangesLike = (),
    scheduler: str | None = None,
    draw: PathLike | None = None,
    labels: Labels = "plain",
    no_title: bool = False,
    save_test: PathLike | None = None,
) -> Result:
    """Decide whether a guest embeds one-to-one in a host.

    Args:
        guest: A name such as torus:8x4, or a file. ring:all and path:all pass through all working nodes.
        host: A name or a file.
        dilation: The most host links that one guest link may be stretched over. The default is 1, or no
            bound with --minimise.
        congestion: The most guest links that may share one host link. The default is likewise.
        minimise: Find the least dilation, or the least congestion.
        copies: How many disjoint copies, or all for as many as fit.
        pin: GUEST=HOST puts that guest node on that host node. Repeatable.
        between: With all, a path must embed with its ends on every two working nodes.
        faults: Decide the claim for each set of up to this many failed links of the host.
        node_faults: Likewise for failed nodes. With --faults, both kinds fail together.
        method: search uses no construction, exhaustive checks one link by link, smt has the solver prove
            it, and auto picks by size. The first two use no theorem.
        output: Write the map to this .json, .csv or .map file.
        certificate: Write a certificate of the verdict to this file.
        timeout: Seconds, after which the verdict is unknown, or the best found. A search has 30 by default.
        seed: For the search's random choices.
        jobs: Cores to use. The default is all.
        for_: A range for a {name} in the arguments: k=2..8, k=4,8,16, or k=2.. for all sizes. Repeatable.
        scheduler: The address of a Dask scheduler, to spread a sweep over its cluster.
        draw: Draw the result to this .svg, .png or .pdf file.
        labels: With binary, the picture shows each node's number in bits.
        no_title: Leave the title off the picture.
        save_test: If the claim is refuted, write a pytest file that fails until it is mended.

    >>> embed("torus:8x4", "crossed-cube:6", copies="all").facts["copies"]
    2
    >>> embed("ring:7", "hypercube:3", minimise="dilation").facts["dilation"]
    2
    >>> embed("ring:all", "hypercube:3", node_faults=1).counterexample["failed_nodes"]
    [0]
    """
    check_method(method)
    if output:
        from topocert.formats.tables.maps import check_map_output

        check_map_output(output)
    require_positive(dilation=dilation, congestion=congestion)
    count = _count(copies)
    if minimise not in (None, *BOUNDS):
        raise InputError(f"what is minimised must be dilation or congestion, not {minimise!r}")
    if minimise and count is None:
        raise InputError("--minimise needs a number of copies, since fewer copies may do better than all")
    if not is_integer(seed) or seed < 0:
        raise InputError(f"the seed must be a whole number, at least 0, not {seed!r}")
    if method == "smt" and (output or certificate):
        raise InputError("--method smt lists no map, so it cannot be used with --output or --certificate")
    if between not in (None, "all"):
        raise InputError(f"--between takes only all, not {between!r}. For one pair, pin the two ends")
    failing = faults is not None or node_faults is not None
    many = failing or between
    if many and (minimise or count is None or output or method == "smt"):
        raise InputError(
            "--faults, --node-faults and --between take a map for each case, so they cannot be used with "
            "--minimise, --copies all, --output or --method smt"
        )
    if (pin or between) and (count != 1 or (pin and between) or method == "smt"):
        raise InputError("--pin and --between need one copy, and go neither together nor with --method smt")
    bounds = (dilation, congestion) if minimise else (dilation or 1, congestion or 1)

    def pose() -> Posed:
        kind, place = kind_through_all(guest), load_network(host)
        placed = line_through(kind, place.size) if kind else load_network(guest)
        question = Question(placed, place, count or 1, *bounds, read_pins(pin or (), placed, place))
        if between and (not traits(placed).is_line or traits(placed).wraps):
            raise InputError(f"--between needs a guest such as path:all or path:8, not {placed.name}")
        answers = Answers(question.guest, question.host, method, bool(output or certificate), int(seed), jobs)
        goal = minimise or (None if count else "copies")

        def decide() -> Result:
            result = answers.decide(question, goal, bool(certificate))
            with overtime():  # The search for a better map may have used up all the time.
                if output and result and isinstance(result.evidence, EmbeddingEvidence):
                    from topocert.formats.tables.maps import write_map

                    write_map(output, question.guest, question.host, list(result.evidence.placement.images))
                return after_certifying(certified(result, certificate))

        def decide_each_case() -> Result:
            from topocert.sweeps.faults import over_failures
            from topocert.verify.combining.over_faults import Failed, UnderFaults
            from topocert.verify.embedding.cases import Cases

            one_case = CaseByCase(method, int(seed), bool(certificate))
            cases = Cases(question, one_case, bool(between), partial(line_through, kind) if kind else None)
            if failing:
                result = over_failures(UnderFaults(cases, faults, node_faults), jobs, scheduler)
            else:
                result = cases.after(Failed())
            with overtime():
                return after_certifying(certified(result, certificate))

        if many:
            return Posed(f"{question.claim}, in every case", (placed, place), decide_each_case)
        return Posed(question.claim, (placed, place), decide)

    return answer(embed, locals(), pose, _all_sizes)


def _all_sizes(arguments: Mapping[str, Any], ranges: Ranges) -> Result | str | None:
    from topocert.questions.sizes.embedding_sizes import for_all_sizes

    return for_all_sizes(embed, arguments, ranges)


def _count(copies: int | str) -> int | None:
    if str(copies).lower() == "all":
        return None
    if not str(copies).isdecimal() or int(copies) < 1:
        raise InputError(f"the number of copies must be 'all' or at least 1, not {copies!r}")
    return int(copies)
