import random

import networkx as nx
import pytest
from files import saved
from gem5_configs import config, mesh_links

import topocert
from topocert import InputError, Verdict
from topocert.names import load_network, load_routing
from topocert.verify.routing import State

BROKEN_MESH = [link for link in mesh_links(4) if {*link[:2]} != {5, 6}]


def decided(tmp_path, text, **options):
    return topocert.deadlock(saved(tmp_path, "config.ini", text), **options)


@pytest.mark.parametrize("links", [mesh_links(4), mesh_links(4, east=2)], ids=["xy", "west-first"])
def test_the_meshes_of_gem5_hold(tmp_path, links):
    assert decided(tmp_path, config(16, links), certificate=tmp_path / "c.json")
    assert topocert.check(tmp_path / "c.json")


def test_a_mesh_without_one_link_deadlocks_in_the_designs_own_names(tmp_path):
    cycle = decided(tmp_path, config(16, BROKEN_MESH)).counterexample["cycle"]
    assert {step["from"] for step in cycle} == {1, 2, 6, 10, 9, 5}
    assert all(step["port"] == f"To{step['to']}" for step in cycle)


def test_chiplets_on_an_interposer_deadlock(tmp_path):
    links = [link for first in range(0, 80, 16) for link in mesh_links(4, first=first)]
    for chiplet, corner in enumerate((64, 66, 72, 74)):
        for above, below in zip((0, 3, 12, 15), (0, 1, 4, 5), strict=True):
            links += [(16 * chiplet + above, corner + below, 3), (corner + below, 16 * chiplet + above, 3)]
    assert decided(tmp_path, config(80, links, range(64))).counterexample["kind"] == "deadlock"


def test_only_routers_with_an_endpoint_send(tmp_path):
    assert decided(tmp_path, config(16, BROKEN_MESH, [0, 15]))
    assert not decided(tmp_path, config(16, BROKEN_MESH, [0, 15]), all_paths=True)


def test_each_virtual_network_is_routed_on_its_own_links(tmp_path):
    def with_the_middle_link_on(vnets):
        return config(16, [*BROKEN_MESH, (5, 6, 1, vnets), (6, 5, 1, vnets)])

    assert decided(tmp_path, with_the_middle_link_on("0 1 2"))
    stuck = decided(tmp_path, with_the_middle_link_on("0 2"), certificate=tmp_path / "c.json")
    assert {step["vc"] for step in stuck.counterexample["cycle"]} == {1}
    assert topocert.check(tmp_path / "c.json").facts["certifies"] == "refuted"


def test_one_virtual_network_cannot_stand_in_for_another(tmp_path):
    links = [(0, 1, 1, "0"), (1, 0, 1, "0"), (1, 2, 1), (2, 1, 1)]
    assert decided(tmp_path, config(3, links, vnets=2)).counterexample["kind"] == "undelivered"
    assert decided(tmp_path, config(3, links, [(0, "0"), 1, 2], vnets=2))
    assert decided(tmp_path, config(3, links, [(0, "0"), (1, "0 1"), (2, "1")], vnets=2)).scope.endswith(
        "4 given flows"
    )


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"routing_algorithm": 2}, "routing_algorithm is '2'"),
        ({"escape_vc": "true"}, "escape_vc=true"),
        ({"type": "OtherNetwork"}, "OtherNetwork"),
        ({"type": "SimpleNetwork"}, "by the weights alone"),
    ],
)
def test_what_is_not_modelled_is_unknown_unless_the_user_gives_a_routing(tmp_path, settings, cause):
    text = config(16, mesh_links(4), **settings)
    result = decided(tmp_path, text)
    assert result.verdict is Verdict.UNKNOWN and cause in result.reason
    assert topocert.paths(tmp_path / "config.ini").verdict is Verdict.UNKNOWN
    assert decided(tmp_path, text, routing="garnet") and decided(tmp_path, text, routing="up-down")


@pytest.mark.parametrize(
    ("stock", "changed"),
    [
        ("src_outport=To6", "src_outport=To6\nenabled=false"),
        ("router_id=3", "router_id=3\nrouting_algorithm=2"),
        ("type=GarnetRouter", "type=BypassRouter"),
    ],
)
def test_a_router_or_link_of_a_fork_is_unknown(tmp_path, stock, changed):
    result = decided(tmp_path, config(16, mesh_links(4)).replace(stock, changed, 1))
    assert result.verdict is Verdict.UNKNOWN and changed.split()[-1] in result.reason


def test_a_path_too_heavy_for_gem5_is_unknown(tmp_path):
    assert decided(tmp_path, config(16, mesh_links(4, vertical=3000)))
    assert "gem5 takes for no path" in decided(tmp_path, config(16, mesh_links(4, vertical=3400))).reason


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[root]\ntype=Root\n", "has none"),
        (config(4, mesh_links(2)).partition("[system.ruby.network.int_links5]")[0], "may be cut short"),
        (config(4, mesh_links(2)).removesuffix("weight=1\n\n"), "has no weight"),
        (config(4, [*mesh_links(2), (0, 1, 5)]), "a second link"),
        (config(4, mesh_links(2, east=0)), "weight=0"),
        (config(4, [(0, 1, 1, "3")]), "supported_vnets=3"),
        (config(4, mesh_links(2)) * 2, "two sections of one name"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_file_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        decided(tmp_path, text)


@pytest.mark.parametrize("seed", range(8))
def test_the_rule_agrees_with_networkx(seed):
    graph, draw = nx.gnp_random_graph(9, 0.35, seed, directed=True), random.Random(seed)
    nx.set_edge_attributes(graph, {link: draw.randint(1, 3) for link in graph.edges}, "weight")
    routing, far = load_routing(load_network(graph), "garnet"), nx.floyd_warshall(graph)
    for node, dst in ((node, dst) for node in graph for dst in graph if node != dst):
        weight = {to: link["weight"] for to, link in graph[node].items()}
        best = [to for to in weight if weight[to] + far[to][dst] == far[node][dst] < float("inf")]
        expected = {to for to in best if weight[to] == min(map(weight.get, best))}
        assert {hop.next for hop in routing.hops(State(node, dst, node, node, 0))} == expected


WRITERS = {
    "graphml": nx.write_graphml,
    "gml": nx.write_gml,
    "gexf": nx.write_gexf,
    "edges": nx.write_edgelist,
    "txt": nx.write_weighted_edgelist,
    "json": lambda graph, path: path.write_text(
        str(nx.node_link_data(graph, edges="links")).replace("'", '"').lower()
    ),
    "csv": lambda graph, path: path.write_text(
        "Weight,source,target\n" + "".join(f"{w},{u},{v}\n" for u, v, w in graph.edges(data="weight"))
    ),
    "dot": lambda graph, path: path.write_text(
        "graph {" + "".join(f"{u} -- {v} [weight={w}];" for u, v, w in graph.edges(data="weight")) + "}"
    ),
}


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize(("vertical", "verdict"), [(200, "holds"), (100, "refuted")])
def test_the_rule_applies_to_any_graph_file_with_weights(tmp_path, suffix, vertical, verdict):
    graph = nx.Graph()
    graph.add_weighted_edges_from(mesh_links(3, 100, 100, vertical))
    WRITERS[suffix](graph, path := tmp_path / f"mesh.{suffix}")
    assert topocert.deadlock(path, "garnet").verdict == verdict


@pytest.mark.parametrize(("weight", "shown"), [({}, "none"), ({"weight": 1.5}, "1.5")])
def test_a_missing_weight_is_not_guessed(weight, shown):
    with pytest.raises(InputError, match=f"from 1 to 2 has {shown}"):
        topocert.deadlock(nx.Graph([(0, 1, {"weight": 1}), (1, 2, weight)]), "garnet")
