import itertools
import xml.etree.ElementTree as ET

import networkx as nx
import numpy as np
import pytest

import topocert
from topocert.cli import main
from topocert.names import load_network
from topocert.pictures import pictured, result_svg
from topocert.pictures.graph_layouts import graph_layout
from topocert.pictures.panel import Panel
from topocert.pictures.results import scenes_of
from topocert.pictures.scene import BLUE, GREEN, VERMILION, Scene
from topocert.pictures.shapes import Curves, along
from topocert.pictures.view import view_of
from topocert.verify.result import Result, Verdict
from topocert.verify.routing_failures import Deadlocked, HeldChannel
from topocert.verify.runtime.errors import InputError


def texts(svg):
    return [node.text for node in ET.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def scene_of(command, *names, **options):
    networks = list(map(load_network, names))
    (scene,) = scenes_of(getattr(topocert, command)(*networks, **options), *networks)
    # Each must also be drawable.
    assert Panel(scene, view_of(scene)).shapes()
    return scene


def hops(scene, style):
    return [stroke[:2] for stroke in scene.strokes if stroke.style == style]


def view(network):
    return view_of(Scene(load_network(network), ""))


def fat_tree():
    graph = nx.Graph()
    for up, down, pod in itertools.product(range(2), range(2), range(4)):
        graph.add_edge(f"host {pod}{down}{up}", f"edge {pod}{down}")
        graph.add_edge(f"edge {pod}{down}", f"middle {pod}{up}")
        graph.add_edge(f"middle {pod}{up}", f"core {up}{down}")
    return graph


def either_axis(node, dst):
    for axis in (0, 1):
        if node[axis] != dst[axis]:
            yield topocert.replace(node, axis, node[axis] + (1 if dst[axis] > node[axis] else -1))


NAMES = """
    path:1 path:2 path:11 ring:1 ring:2 ring:7 complete:6 lcq:15 lec:9 circulant:12/2,5 hypercube:0
    hypercube:4 crossed-cube:4 kms:2,1,1 kms:0,2,0 metacube:1,2 exchanged-cube:1,2
    exchanged-crossed-cube:2,1 mesh:1x1 mesh:1x4 mesh:4x3 torus:5x4 torus:3x1x3 torus:3x2x2x2 hypercycle:8/2
    hypercycle:5x3/2,1 hex-cell:3 tree:0 tree:1 tree:3 star:3 star-cube:1,3 star-crossed-cube:2,3
"""
GRAPHS = [
    nx.petersen_graph(),
    nx.path_graph(1),
    nx.path_graph(12),
    nx.disjoint_union(nx.wheel_graph(6), nx.path_graph(3)),
    nx.empty_graph(5),
    nx.grid_2d_graph(3, 4),
    nx.complete_bipartite_graph(2, 5),
]


@pytest.mark.parametrize("given", [*NAMES.split(), *GRAPHS, fat_tree()], ids=str)
def test_a_small_network_shows_each_link_and_each_label_with_no_overlap(given):
    network = load_network(given)
    scene = Scene(network, "")
    panel = Panel(scene, shown := view_of(scene))
    drawn = {(shown.nodes[u], shown.nodes[v]) for u, v in zip(shown.tail, shown.head, strict=True)}
    real = {(u, v) for u in network.addresses for v in network.neighbours(u)}
    assert drawn | {(v, u) for u, v in drawn} == real
    assert sum(len(s.controls) for s in panel.shapes() if isinstance(s, Curves)) == len(real) // 2
    assert panel.named.all() and len(shown.nodes) == network.size
    apart, room = panel.places[:, None] - panel.places, (panel.sizes[:, None] + panel.sizes) / 2
    assert ((abs(apart.real) < room.real) & (abs(apart.imag) < room.imag)).sum() == network.size


@pytest.mark.parametrize("name", ["torus:8x4", "hypercycle:5x3/2,1", "kms:2,1,1", "hypercube:4"])
def test_no_link_runs_through_a_node(name):
    scene = Scene(load_network(name), "")
    panel = Panel(scene, view_of(scene))
    shares = np.linspace(0, 1, 200)
    for curve in np.concatenate([s.controls for s in panel.shapes() if isinstance(s, Curves)]):
        apart = along(curve[None], shares, shares, shares)[:, None] - panel.places
        inside = np.hypot(apart.real / panel.sizes.real, apart.imag / panel.sizes.imag) < 0.5
        assert inside.any(axis=0).sum() == 2


def test_a_honeycomb_has_links_of_one_length_and_a_circulant_lies_on_a_circle():
    comb = view("hex-cell:4")
    assert np.allclose(np.hypot(*(comb.layout.points[comb.tail] - comb.layout.points[comb.head]).T), 1)
    assert np.ptp(np.hypot(*view("circulant:20/3,4").layout.points.T)) < 1e-9


def test_a_fat_tree_is_in_tiers_with_each_pod_together():
    shown = view(fat_tree())
    places = dict(zip(shown.nodes, shown.layout.points.tolist(), strict=True))
    tiers = {(name.split()[0], y) for name, (_, y) in places.items()}
    assert tiers == {("host", 0), ("edge", 1), ("middle", 2), ("core", 3)}
    hosts = sorted((name for name in places if name.startswith("host")), key=places.get)
    assert len(list(itertools.groupby(name[5] for name in hosts))) == 4


@pytest.mark.parametrize("side", [6, 25])
def test_the_general_layout_unfolds_a_grid_and_is_repeatable(side):
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side))
    shown = view(graph)
    points = shown.layout.points @ [1, 1j]
    assert abs(points[0] - points[-1]) > side * np.median(abs(points[shown.tail] - points[shown.head]))
    assert np.array_equal(shown.layout.points, view(graph).layout.points)


def test_a_deadlock_shows_what_each_packet_holds_and_waits_for():
    scene = scene_of("deadlock", "ring:5")
    for held, wait in zip(scene.strokes[::2], scene.strokes[1::2], strict=True):
        assert (held.style, wait.style, held.colour) == ("arrow", "wait", wait.colour)
        assert (wait.tail, wait.head) == (held.head, (held.head + 1) % 5)
    assert len({stroke.colour for stroke in scene.strokes}) == 5
    assert "0 to 2: holds 0→1, waits for 1→2" in texts(result_svg(topocert.deadlock("ring:5")))


def test_a_deadlock_in_a_large_mesh_is_drawn_in_a_window():
    scene = scene_of("deadlock", "mesh:12x12", routing=either_axis)
    shown = view_of(scene)
    assert len(scene.focus) == 4 and set(scene.focus) < set(shown.nodes) and len(shown.nodes) <= 16
    assert "of the 144 nodes" in shown.remark


def test_a_cycle_that_is_cut_short_is_not_closed():
    steps = tuple(HeldChannel(n, n + 1, 0, (n, n + 2)) for n in range(4))
    found = Deadlocked(steps, about={"length": 10**9, "complete": False})
    result, ring = Result("", Verdict.REFUTED, failure=found), load_network("ring:1000000000")
    assert hops(scenes_of(result, ring)[0], "wait") == [(1, 2), (2, 3), (3, 4)]
    assert "There are 1,000,000,000 packets, of which the first 3 are drawn." in texts(
        result_svg(result, ring)
    )


def test_a_lost_packet_and_the_failed_link():
    scene = scene_of("paths", "mesh:3x3", faults=1)
    ((u, v),) = hops(scene, "failed")
    stuck = next(node for node, colour in scene.marks.items() if colour == VERMILION)
    assert stuck in (u, v) and scene.network.linked(u, v)


@pytest.mark.parametrize("command, ends", [("paths", {}), ("route", {"src": 2, "dst": 0})])
def test_a_loop(command, ends):
    scene = scene_of(command, "ring:6", routing=lambda node: node ^ 1, **ends)
    (u, v), back = [stroke[:2] for stroke in scene.strokes if stroke.colour == VERMILION]
    assert back == (v, u)


def test_a_hop_over_no_link_or_out_of_the_network():
    ends = {"src": 0, "dst": 3}
    assert hops(scene_of("route", "ring:6", routing=lambda: 2, **ends), "stray") == [(0, 2)]
    assert not scene_of("route", "ring:6", routing=lambda: 99, **ends).strokes


@pytest.mark.parametrize("name", ["kms:3,7,1", "hypercube:100", "complete:1000000000", "ring:100000"])
def test_a_route_in_a_network_too_large_to_show(name):
    scene = scene_of("route", name, src=0, dst=12345)
    assert scene.marks[12345] == GREEN and hops(scene, "arrow")[-1][1] == 12345
    assert len(view_of(scene).nodes) < 700 and "links" not in vars(scene.network)


def test_a_window_of_a_torus_spans_its_seam():
    shown = view_of(scene_of("route", "torus:1000x1000", src=(998, 3), dst=(2, 998)))
    assert np.allclose(np.hypot(*(shown.layout.points[shown.tail] - shown.layout.points[shown.head]).T), 1)


def test_the_array_winds_inwards():
    steps = hops(scene_of("embed", "path:54", "hex-cell:3"), "arrow")
    assert len(steps) == 53 and all(one[1] == after[0] for one, after in itertools.pairwise(steps))
    assert [level for level, _ in itertools.groupby(tail[0] for tail, _ in steps)] == [3, 2, 1]


def test_disjoint_tori_get_a_colour_each():
    scene = scene_of("embed", "torus:4x4", "crossed-cube:6", copies=4)
    assert len(scene.tints) == 64 and len(set(scene.tints.values())) == 4 and len(scene.strokes) == 128
    for stroke in scene.strokes:
        assert scene.network.linked(stroke.tail, stroke.head)
        assert scene.tints[stroke.tail] == scene.tints[stroke.head] == stroke.colour


@pytest.mark.parametrize("side", [4, 40])
def test_a_link_that_is_too_long_is_marked_along_its_path(side):
    scene = scene_of(
        "score", f"ring:{side**2}", f"mesh:{side}x{side}", map=lambda i: divmod(i, side), dilation=4
    )
    assert scene.marks == {(0, 0): VERMILION, (side - 1, side - 1): VERMILION}
    assert sum(stroke.colour == VERMILION for stroke in scene.strokes) == 2 * side - 2
    assert all(scene.network.linked(*stroke[:2]) for stroke in scene.strokes)


def test_guests_that_share_a_node():
    scene = scene_of("score", "path:6", "ring:3", map=lambda i: i // 2)
    assert scene.notes == {0: "0; 1", 1: "2; 3", 2: "4; 5"} and hops(scene, "arrow") == [(0, 1), (1, 2)]


def test_a_refuted_embedding_shows_both_networks():
    guest, host = load_network("ring:9"), load_network("hypercube:3")
    assert [scene.network for scene in scenes_of(topocert.embed(guest, host), guest, host)] == [guest, host]


def test_a_bisection():
    assert len(hops(scene_of("info", "hypercube:3", bisection=True), "line")) == 4


def test_a_large_fabric_keeps_only_the_hosts_that_matter(tmp_path):
    from fabric_models import ring

    fabric = load_network(ring(5, hosts=30).write(tmp_path))
    source, dst = fabric.address(5), fabric.address(fabric.size - 1)
    scene = scene_of("route", fabric, src=source, dst=dst)
    assert view_of(scene).nodes[5:] == [source, dst] and scene.marks[source] == BLUE


def test_parallel_and_one_way_links():
    scene = Scene(load_network(nx.MultiDiGraph([(0, 1), (0, 1), (1, 2), (2, 1)])), "")
    shown = view_of(scene)
    curves = np.concatenate([s.controls for s in Panel(scene, shown).shapes() if isinstance(s, Curves)])
    assert shown.one_way.tolist() == [True, True, False] and len({tuple(curve) for curve in curves}) == 3


def test_names_stay_text(tmp_path):
    names = ["<script>x</script>", '$\\frac$ & "q"', "bell\a\ud800", 2.5, frozenset()]
    graph = nx.cycle_graph(names)
    graph.name = "</title><b>"
    result = topocert.deadlock(graph)
    svg = result_svg(result)
    assert {names[0], names[1], "bell\\x07\\ud800", "2.5"} <= set(texts(svg)) and "<script" not in svg
    for kind, start in {"svg": b"<svg", "png": b"\x89PNG", "pdf": b"%PDF"}.items():
        assert f"Picture: {tmp_path}" in str(pictured(result, tmp_path / f"a.{kind}"))
        assert (tmp_path / f"a.{kind}").read_bytes().startswith(start)


def test_a_result_with_nothing_to_draw_keeps_its_verdict(tmp_path):
    result = pictured(Result("it is so", Verdict.HOLDS), tmp_path / "a.svg")
    assert result and "No picture" in str(result) and not list(tmp_path.iterdir())


def test_a_notebook_shows_the_picture():
    result = pictured(topocert.route("ring:5", 0, 2), None, load_network("ring:5"))
    assert "the route: 2 hops" in result._repr_html_()
    assert "<svg" in topocert.draw("ring:5")._repr_html_()


def test_the_shell_names_the_file_and_overwrites_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    topocert.draw("hypercycle:8/2")
    assert not list(tmp_path.iterdir())
    for extra in ([], [], ["--draw", "named.svg"]):
        with pytest.raises(SystemExit, match="0"):
            main(["draw", "hypercycle:8/2", *extra])
    files = sorted(tmp_path.iterdir())
    assert [file.name for file in files] == ["hypercycle-8-2.svg", "hypercycle-8-2_2.svg", "named.svg"]
    assert len({file.read_bytes() for file in files}) == 1


def test_the_surroundings_of_a_node():
    network = load_network("kms:3,7,1")
    shown = texts(topocert.draw(network, around="0x2d").picture())
    assert {"45", *map(str, network.neighbours(45))} <= set(shown)


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"output": "a.jpg"}, "must end in .svg"),
        ({"output": "no/folder.svg"}, "there is no folder"),
        ({"output": "a.svg", "draw": "b.svg"}, "not both"),
        ({"around": 9}, "has no node"),
    ],
)
def test_bad_input(options, cause):
    with pytest.raises(InputError, match=cause):
        topocert.draw("ring:5", **options)


def test_a_fabric_with_a_link_between_two_leaves_is_still_in_tiers():
    links = [(0, 1), (0, 2), (1, 2), *((1 + host % 2, host) for host in range(3, 13))]
    layout = graph_layout(13, *np.array(links).T, hosts=np.arange(13) >= 3)
    assert layout.points[:, 1].tolist() == [2, 1, 1, *[0] * 10]


def test_labels_can_be_binary_and_the_title_left_off():
    assert texts(topocert.draw("ring:4", labels="binary", no_title=True).picture()) == [
        "00",
        "01",
        "10",
        "11",
    ]
    route = texts(topocert.route("hypercube:3", 1, 6, labels="binary", no_title=True).picture())
    assert "source 001" in route and not any("Holds" in text for text in route)
    with pytest.raises(InputError, match="binary labels need nodes that are numbers"):
        topocert.draw("mesh:3x3", labels="binary")


def test_an_embedding_refuted_under_failures_shows_them():
    assert hops(scene_of("embed", "ring:4", "ring:4", faults=1), "failed") == [(0, 1)]
    assert list(scene_of("embed", "ring:4", "ring:4", node_faults=1).marks) == [0]
