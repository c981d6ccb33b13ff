"""Does a guest fit a host?"""

from dataclasses import dataclass, replace
from importlib import import_module
from importlib.util import find_spec

from topocert.algorithms.constructions import construct, placement
from topocert.algorithms.family import Construction, Impossible
from topocert.algorithms.link_paths import find_paths
from topocert.commands.deciding import Method, certified, check_method, require_positive, within
from topocert.commands.sweeping import sweepable
from topocert.formats.output import PathLike, check_writable
from topocert.names import FAMILIES, NetworkLike, load_network
from topocert.verify.embedding import EmbeddingEvidence, check_embedding, embedding_claim, expansion
from topocert.verify.errors import InputError
from topocert.verify.network import Network
from topocert.verify.result import Result, Verdict

QUICK_NODES = 2**20
"""Up to this many placed nodes, `auto` checks each link."""


@sweepable()
def embed(
    guest: NetworkLike,
    host: NetworkLike,
    *,
    dilation: int = 1,
    congestion: int = 1,
    copies: int | str = 1,
    method: Method = "auto",
    output: PathLike | None = None,
    certificate: PathLike | None = None,
    timeout: float | None = None,
    jobs: int | None = None,
) -> Result:
    """Decide whether a guest embeds one-to-one in a host.

    Args:
        guest: A name such as torus:8x4, or a file.
        host: Likewise.
        dilation: The most host links that one guest link may be stretched over.
        congestion: The most guest links that may share one host link.
        copies: How many disjoint copies, or all.
        method: exhaustive checks every link, smt asks the solver, and auto picks by size.
        output: Write the map to this .json, .csv or .map file.
        certificate: Write a certificate of the verdict to this file.
        timeout: Seconds, after which the verdict is unknown.
        jobs: Cores to use. The default is all.

    >>> embed("torus:8x4", "crossed-cube:6", copies="all").facts["copies"]
    2
    """
    check_method(method)
    if output:
        from topocert.formats.maps import check_map_output

        check_map_output(output)
    check_writable(certificate)
    require_positive(dilation=dilation, congestion=congestion)
    if method == "smt" and (output or certificate):
        raise InputError("--method smt lists no map, so it cannot be used with --output or --certificate")
    question = _Question(load_network(guest), load_network(host), _count(copies), dilation, congestion)

    def decide() -> Result:
        result = _answer(question, "exhaustive" if output or certificate else method, jobs)
        if output and result and isinstance(result.evidence, EmbeddingEvidence):
            from topocert.formats.maps import write_map

            write_map(output, question.guest, question.host, list(result.evidence.placement.images))
        return certified(result, certificate)

    return within(timeout, question.claim(), decide)


@dataclass(frozen=True)
class _Question:
    guest: Network
    host: Network
    copies: int | None
    """None asks for as many as are known to fit."""
    dilation: int
    congestion: int

    def claim(self, copies: int = 1) -> str:
        return embedding_claim(self.guest, self.host, self.copies or copies, self.dilation, self.congestion)

    def refuted(self, reason: str, assumptions: tuple[str, ...] = ()) -> Result:
        return Result(
            self.claim(),
            Verdict.REFUTED,
            method="counting",
            assumptions=assumptions,
            counterexample={"kind": "embedding", "reason": reason},
            reason=reason,
            headline=f"it is false that {self.claim()}",
        )


def _count(copies: int | str) -> int | None:
    if str(copies).lower() == "all":
        return None
    if not str(copies).isdecimal() or int(copies) < 1:
        raise InputError(f"the number of copies must be 'all' or at least 1, not {copies!r}")
    return int(copies)


def _answer(question: _Question, method: Method, jobs: int | None) -> Result:
    guest, host = question.guest, question.host
    if (needed := guest.size * (question.copies or 1)) > host.size:
        return question.refuted(f"It needs {needed} nodes, and the host has {host.size}.")
    found = construct(guest, host)
    if isinstance(found, Impossible) and question.dilation == 1:
        return question.refuted(found.reason, found.assumptions)
    if (
        isinstance(found, Construction)
        and found.dilation <= question.dilation
        and found.copies >= (question.copies or 1)
    ):
        copies = question.copies or found.copies
        result = None
        if method == "smt" or (method == "auto" and copies * guest.size > QUICK_NODES):
            result = _proved(guest, host, found)
            if result and result.facts["congestion"] > question.congestion:
                result = None
        if not result and method != "smt":
            bounds = question.dilation, question.congestion
            result = check_embedding(
                placement(guest, host, found, copies), *bounds, find_paths=find_paths, jobs=jobs
            )
        if result:
            facts = {**result.facts, "expansion": expansion(guest, host), "copies": copies}
            facts["optimal"] = facts["dilation"] <= 1 and facts["congestion"] <= 1
            details = (f"Construction: {found.name}.", *result.details)
            return replace(result, claim=question.claim(copies), facts=facts, details=details)
    return Result(question.claim(), Verdict.UNKNOWN, reason="No known construction decides this.")


def _proved(guest: Network, host: Network, construction: Construction) -> Result | None:
    module = f"topocert.proofs.{FAMILIES[host.family or '']}"
    certify = getattr(import_module(module), "certify_embedding", None) if find_spec(module) else None
    return certify(guest, host, construction) if certify else None
