"""The picture of a paper's claim: its own if it declares one, else ours below, else that of its evidence.

A picture decides nothing. Those below are computed afresh, from the counterexample where there is one.
"""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from topocert.algorithms.lcq.network import nodes_at
from topocert.commands.deadlock import deadlock
from topocert.commands.embed import embed
from topocert.commands.info import info
from topocert.commands.route import route
from topocert.names import load_network
from topocert.pictures.painting import paint
from topocert.pictures.results import scenes_of
from topocert.pictures.saving import as_svg
from topocert.pictures.scene import BLUE, GREEN, VERMILION, Key, Scene, Stroke
from topocert.proofs.hex_cell.claims import array_from
from topocert.proofs.kms.claims import TRACE
from topocert.verify.claims.claim import Claim
from topocert.verify.graphs.distance import distances_from
from topocert.verify.network import show
from topocert.verify.result import Result, Verdict

Values = Mapping[str, Any]


def _networks(*names: str) -> list[Scene]:
    return [Scene(load_network(name), ", ".join(names)) for name in names]


def _run(command: Callable[..., Result], *names: str, **options: Any) -> list[Scene]:
    networks = list(map(load_network, names))
    result = command(*networks, **options)
    scenes = scenes_of(result, *networks)
    if result.verdict is Verdict.REFUTED and result.headline:
        scenes[0].title = result.headline  # Beside a claim that holds, the word "refuted" would mislead.
    return scenes


def _farthest(*names: str) -> list[Scene]:
    """In each network, a shortest route that is as long as the diameter."""
    scenes = _networks(*names)
    for scene in scenes:
        network = scene.network
        hops = distances_from(network.links, np.arange(network.size))
        source, dst = map(network.address, divmod(int(hops.argmax()), network.size))
        path = route(network, source, dst, "shortest").facts["path"]
        scene.strokes = [Stroke(*hop, BLUE) for hop in pairwise(path)]
        scene.marks = {source: BLUE, dst: GREEN}
        scene.legend = [
            Key(f"{network.name}: no two nodes are more than {hops.max()} hops apart", BLUE, "arrow")
        ]
    return scenes


def _low_degree(values: Values) -> list[Scene]:
    (scene,) = _networks(f"hex-cell:{values['d']}")
    network, least = scene.network, min(values["degrees"])
    scene.marks = {node: VERMILION for node in network.addresses if len(network.neighbours(node)) == least}
    scene.legend = [Key(f"nodes of degree {least}", VERMILION)]
    return [scene]


def _unlike(values: Values) -> list[Scene]:
    (scene,) = _networks(f"hex-cell:{values['d']}")
    scene.marks = {(1, 1): BLUE, tuple(values["node"]): VERMILION}
    scene.legend = [Key(f"No automorphism takes (1,1) to {show(tuple(values['node']))}.")]
    return [scene]


def _other_starts(values: Values) -> list[Scene]:
    (scene,) = _networks(f"hex-cell:{values['d']}")
    starts = values["starts"]
    for step in pairwise(array_from(starts)):
        linked = scene.network.linked(*step)
        scene.strokes.append(Stroke(*step, BLUE) if linked else Stroke(*step, VERMILION, "stray"))
    scene.title += f", with its levels starting at positions {show(tuple(starts))}"
    scene.legend = [Key("the array", BLUE, "arrow"), Key("a step over no link", VERMILION, "stray")]
    return [scene]


def _loads(values: Values) -> list[Scene]:
    (scene,) = _networks(f"lcq:{values['n']}")
    loads = zip(values["loads"], values["after"], strict=True)
    scene.notes = {node: f"{before}→{after}" for node, (before, after) in enumerate(loads)}
    scene.about_notes = "In bold: the tasks on each node, before and after."
    return [scene]


def _kms_trace() -> list[Scene]:
    last = int("".join(TRACE.split()[-5:]), 2)
    return _run(route, "kms:5,3,2", src=0, dst=last)


def _ring_in(host: str) -> list[Scene]:
    return _run(embed, f"ring:{load_network(host).size}", host)


_EXAMPLES: dict[str, Callable[[], list[Scene]]] = {
    "hex-cell/cells-per-level": partial(_networks, "hex-cell:3"),
    "hex-cell/worked-example": partial(_run, embed, "path:54", "hex-cell:3"),
    "hex-cell/dilation-one": partial(_run, embed, "path:24", "hex-cell:2"),
    "hex-cell/no-readdressing": partial(_networks, "hex-cell:1", "hex-cell:2"),
    "crossed-cube/definition-1": partial(_networks, "crossed-cube:4"),
    "crossed-cube/torus-theorem": partial(_run, embed, "torus:8x4", "crossed-cube:6", copies=2),
    "crossed-cube/torus-introduction": partial(_run, embed, "torus:4x4", "crossed-cube:6", copies=4),
    "crossed-cube/half-diameter": partial(_farthest, "crossed-cube:3", "hypercube:3"),
    "crossed-cube/spanning-ladder": partial(_run, embed, "mesh:2x8", "crossed-cube:4"),
    "crossed-cube/two-meshes": partial(_run, embed, "mesh:4x4", "crossed-cube:5", copies=2),
    "crossed-cube/k-ary-cubes": partial(_networks, "mesh:4x4", "torus:4x4"),
    "hypercycles/product-of-factors": partial(_networks, "hypercycle:5x3/2,1"),
    "hypercycles/ring-to-complete": partial(_networks, "hypercycle:6/1", "hypercycle:6/3"),
    "hypercycles/m-equals-4-rho": partial(_run, deadlock, "hypercycle:8/2"),
    "hypercycles/m-at-most-4-rho": partial(_run, deadlock, "hypercycle:9/2"),
    "hypercycles/one-path": partial(_run, route, "hypercube:3", src=0, dst=7),
    "kms/routing-trace": _kms_trace,
    "kms/routing-can-deadlock": partial(_run, deadlock, "kms:2,1,1"),
    "kms/hamiltonian": partial(_ring_in, "kms:2,1,1"),
    "kms/size-and-degree": partial(_networks, "kms:2,2,1"),
    "kms/bisection": partial(_run, info, "kms:2,1,1", bisection=True),
    "kms/diameter": partial(_farthest, "kms:2,1,1"),
    "lcq/table-1-diameters": partial(_farthest, "lcq:21"),
    "lcq/extension": partial(_networks, f"lcq:{nodes_at(3)}", f"lcq:{nodes_at(4)}"),
    "lcq/symmetry": partial(_networks, "lcq:15"),
    "lcq/exchanged-cube": partial(_networks, "exchanged-cube:1,1", "hypercube:3"),
}
"""One instance, for a claim that holds."""

_COUNTEREXAMPLES: dict[str, Callable[[Values], list[Scene]]] = {
    "hex-cell/printed-loop-bound": lambda at: _networks(f"hex-cell:{at['d']}"),
    "hex-cell/text-fixes-the-starts": _other_starts,
    "hex-cell/regular": _low_degree,
    "hex-cell/symmetric": _unlike,
    "kms/degenerate-diameter": lambda at: _farthest(f"kms:{at['k']},{at['m']},{at['s']}"),
    "lcq/diameter": lambda at: _farthest(f"lcq:{at['n']}"),
    "lcq/cost": lambda at: _farthest(f"lcq:{at['n']}"),
    "lcq/table-2-crossed-cube": lambda at: _farthest(f"crossed-cube:{at['n']}"),
    "lcq/smaller-diameter": lambda at: _farthest(
        *(name for name in at if name.startswith(("lcq:", "crossed")))
    ),
    "lcq/mds-balances": _loads,
}

_NETWORKS = {"hypercycles/backtrack-at-random": "hypercube:2"}
"""Where a counterexample can be drawn as it is, but its result has no evidence to give the network."""


def claim_svg(claim: Claim, result: Result, built_in: bool) -> str | None:
    """`result` is the claim's own, with its evidence. `built_in` says that it is of one of the five papers."""
    found = result.counterexample or {}
    finding = result.facts.get("audit", {}).get("finding")
    verdict, word = (Verdict(finding), "remark") if finding else (result.verdict, None)
    if claim.picture is not None:
        subject = claim.picture() if callable(claim.picture) else claim.picture
        if isinstance(subject, Result):
            if subject.picture:
                return subject.picture()
            scenes = scenes_of(subject, word=word)
        else:
            network = load_network(subject)
            scenes = [Scene(network, network.name)]
    elif built_in and verdict is Verdict.HOLDS and claim.name in _EXAMPLES:
        scenes = _EXAMPLES[claim.name]()
    elif built_in and verdict is Verdict.REFUTED and claim.name in _COUNTEREXAMPLES:
        scenes = _COUNTEREXAMPLES[claim.name](found["values"])
    elif built_in and claim.name in _NETWORKS:
        scenes = scenes_of(result, load_network(_NETWORKS[claim.name]), word=word)
    elif result.picture and not finding:
        return result.picture()
    else:
        scenes = scenes_of(result, word=word)
    return as_svg(paint(*scenes)) if scenes else None
