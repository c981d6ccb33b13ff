"""How good is a given map?"""

from collections.abc import Callable, Mapping
from typing import Any

from topocert.formats.output import PathLike
from topocert.names import NetworkLike, load_network
from topocert.pictures.look import Labels
from topocert.questions.answering import Posed, answer
from topocert.questions.deciding import CheckMethod, check_method, require_positive
from topocert.questions.scoring import load_map, score_map
from topocert.sweeps.ranges import RangesLike
from topocert.verify.embedding.answers import as_measurement
from topocert.verify.embedding.obstacles import Question
from topocert.verify.network import Address
from topocert.verify.ranges import Ranges
from topocert.verify.result import Result
from topocert.verify.runtime.errors import InputError

MapLike = PathLike | Callable[..., Address] | Mapping[Address, Address]


def score(
    guest: NetworkLike,
    host: NetworkLike,
    map: MapLike,
    *,
    dilation: int | None = None,
    congestion: int | None = None,
    method: CheckMethod = "auto",
    certificate: PathLike | None = None,
    timeout: float | None = None,
    jobs: int | None = None,
    for_: RangesLike = (),
    scheduler: str | None = None,
    draw: PathLike | None = None,
    labels: Labels = "plain",
    no_title: bool = False,
    save_test: PathLike | None = None,
) -> Result:
    """Measure a given map, and decide any bounds that are given.

    Several guest nodes may share a host node.

    Args:
        guest: A name such as torus:8x4, or a file.
        host: Likewise.
        map: A .csv, .json or Scotch .map file, or FILE.py:NAME for a function of a guest address.
        dilation: Claim that no guest link is stretched over more host links than this.
        congestion: Claim that there are paths with no more guest links than this on one host link.
        method: exhaustive checks every link, smt asks the solver, and auto picks by size.
        certificate: Write a certificate of the verdict to this file.
        timeout: Seconds, after which the verdict is unknown.
        jobs: Cores to use. The default is all.
        for_: A range for a {name} in the arguments: k=2..8, k=4,8,16, or k=2.. for all sizes. Repeatable.
        scheduler: The address of a Dask scheduler, to spread a sweep over its cluster.
        draw: Draw the result to this .svg, .png or .pdf file.
        labels: With binary, the picture shows each node's number in bits.
        no_title: Leave the title off the picture.
        save_test: If the claim is refuted, write a pytest file that fails until it is mended.

    >>> score("ring:16", "torus:4x4", lambda i: divmod(i, 4)).facts["dilation_sum"]
    20
    """
    check_method(method, CheckMethod)
    require_positive(dilation=dilation, congestion=congestion)

    def pose() -> Posed:
        source, target = load_network(guest), load_network(host)
        given, name = load_map(map, source, target)

        if method == "smt" and certificate:
            raise InputError("--method smt lists no map, so it cannot be used with --certificate")

        def decide() -> Result:
            question = Question(source, target, 1, dilation, congestion)
            result = score_map(given, name, question, method, certificate, jobs)
            return as_measurement(result) if dilation is None and congestion is None else result

        return Posed(f"{name} places {source.name} in {target.name}", (source, target), decide)

    return answer(score, locals(), pose, _all_sizes)


def _all_sizes(arguments: Mapping[str, Any], ranges: Ranges) -> Result | str | None:
    from topocert.questions.sizes.embedding_sizes import for_all_sizes

    return for_all_sizes(score, arguments, ranges)
