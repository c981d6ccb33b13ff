"""Have floogen build the design that a YAML file describes. It runs none of the file's text, and writes nothing."""

import math
from collections.abc import Callable
from itertools import accumulate
from operator import mul
from pathlib import Path
from typing import Any

from floogen.model.graph import Graph
from floogen.model.network import Network
from floogen.params import resolve_params
from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError

from topocert.formats.text import bad_line, quoted
from topocert.verify.runtime.errors import InputError, refuse_above

MAX_NODES = 2**13
MAX_ROUTES = 2**18
"""Under ID and SRC, floogen searches the graph once for each route."""


class IndexedGraph(Graph):  # type: ignore[misc]
    """floogen's graph, with the same answers in the same order, but without a pass over every edge for each node."""

    def __init__(self, graph: Graph) -> None:
        self.__dict__.update(graph.__dict__)
        self._place = {node: place for place, node in enumerate(self)}
        self._ids = {name: place for place, (name, _) in enumerate(self.get_ep_nodes(with_name=True))}

    def create_unique_ep_id(self, node: str) -> int:
        return self._ids[node]

    def get_edges_from(self, node: str, **options: Any) -> list[Any]:
        return self._chosen([(node, head) for head in self.succ[node]], **options)

    def get_edges_to(self, node: str, **options: Any) -> list[Any]:
        tails = sorted(self.pred[node], key=self._place.__getitem__)
        return self._chosen([(tail, node) for tail in tails], **options)

    def _chosen(
        self, edges: list[Any], filters: list[Callable[[Any], bool]], with_name: bool = False
    ) -> list[Any]:
        kept = [edge for edge in edges if all(keeps(edge) for keeps in filters)]
        return [(edge, self.get_edge_obj(edge)) if with_name else self.get_edge_obj(edge) for edge in kept]


def built(path: Path, text: str) -> Any:
    """floogen's `Network`, with its ports, ids and tables."""
    try:
        data = YAML(typ="rt").load(text)
        resolve_params(data, None)
        design = Network.model_validate(data)
        _refuse_large(path, design)
        design.create_network()
        design.graph = IndexedGraph(design.graph)
        design.compile_network()
        design.gen_routing_info()
    except InputError:
        raise
    except MarkedYAMLError as error:
        raise bad_line(
            path, error.problem_mark.line + 1, f"this is not valid YAML: {error.problem}"
        ) from error
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        where = quoted(".".join(map(str, first["loc"]))) if first["loc"] else "the design"
        raise InputError(f"{path}: floogen refuses {where}: {first['msg']:.300}") from error
    except Exception as error:  # floogen reports a faulty design by whatever it happens to raise.
        what = " ".join(f"{type(error).__name__}: {error}".split())
        hint = ". A router may have too low a degree for its ports, or an endpoint no connection"
        raise InputError(
            f"{path}: floogen cannot build this design: {what:.300}{hint * isinstance(error, IndexError)}"
        ) from error
    return design


def _refuse_large(path: Path, design: Any) -> None:
    def count(part: Any) -> int:
        if tree := getattr(part, "tree", None):
            return sum(accumulate((max(branches, 1) for branches in tree), mul))
        return int(math.prod(max(side, 1) for side in part.array or ()))

    routers, endpoints = sum(map(count, design.routers)), sum(map(count, design.endpoints))
    advice = "Try a smaller design."
    refuse_above(MAX_NODES, routers + endpoints, f"{path} has {{}} routers and endpoints", advice)
    ports = sum(count(router) * (router.degree or 0) for router in design.routers)
    refuse_above(16 * MAX_NODES, ports, f"the routers of {path} have {{}} ports", advice)
    routes = {"ID": routers, "SRC": endpoints}.get(design.routing.route_algo.name, 0) * endpoints
    refuse_above(MAX_ROUTES, routes, f"floogen would search for up to {{}} routes in {path}", advice)
