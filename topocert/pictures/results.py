"""From a result to what its picture shows: a deadlock, a route, an embedding, or just the network."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from topocert.pictures.embeddings import show_embedding, show_misplaced
from topocert.pictures.loads import show_loads
from topocert.pictures.look import PLAIN, Look
from topocert.pictures.scene import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    VERMILION,
    Key,
    Scene,
    Stroke,
    Style,
    colour,
)
from topocert.verify.delivery.load import Loads
from topocert.verify.embedding.measure import EmbeddingEvidence
from topocert.verify.network import Address, ListedNetwork, Network, plain
from topocert.verify.result import DONE, Result

MAX_PACKETS = 40
"""Of more, only the first few are drawn."""
MAX_PACKETS_LISTED = 12
MAX_HOPS = 120
"""Of a longer route, only the end is drawn."""

Json = Mapping[str, Any]
Finder = Callable[[Any], Address]


def scenes_of(result: Result, *networks: Network, word: str | None = None, look: Look = PLAIN) -> list[Scene]:
    """The panels of the picture, from left to right. `word` starts the title in place of the verdict."""
    evidence, found = result.evidence, result.counterexample or {}
    title = f"{(word or result.word).capitalize()}: {result.headline or result.claim}"
    if isinstance(evidence, EmbeddingEvidence):
        scene = Scene(evidence.placement.host, title, look)
        show_embedding(scene, evidence)
        scene.legend += [Key(result.reason)] if result.reason else []
        return [scene]
    if not networks and (exploration := getattr(evidence, "exploration", None)):
        networks = (exploration.routing.network,)
    if not networks:
        return []
    scene, find = Scene(networks[-1], title, look), _finder(networks[-1])
    if len(networks) == 2:
        scene.legend += [Key(result.reason)] if result.reason else []
        show_misplaced(scene, found, find)
        _show_failures(scene, found, find)
        if scene.focus:
            return [scene]
        scene.legend.insert(0, Key(f"Left: the guest, {networks[0].name}. Right: the host."))
        return [Scene(networks[0], title), scene]
    if isinstance(evidence, Loads):
        show_loads(scene, evidence)
    elif found.get("kind") == "deadlock" and (found.get("cycle") or "circuits" in found):
        _show_deadlock(scene, found, find)
    elif "path" in found or "path" in result.facts:
        _show_route(scene, found or result.facts, result.facts.get("vcs"), find)
    elif "flow" in found:
        _show_route(scene, {**found, "path": found["flow"][:1]}, None, find)
    elif half := result.facts.get("bisection_half"):
        _show_cut(scene, list(map(find, half)))
    elif "nodes" in result.facts:
        scene.title = scene.network.name
    if result and result.label != DONE:
        scene.legend.append(Key(f"Scope: {result.scope}."))
    _show_failures(scene, found, find)
    return [scene]


def _show_failures(scene: Scene, found: Json, find: Finder) -> None:
    if failed := found.get("failed_links"):
        scene.strokes += [Stroke(find(u), find(v), INK, "failed", "", *port) for u, v, *port in failed]
        scene.legend.append(Key("failed link", INK, "failed"))
    for key, tint, meaning in ("between", GREEN, "an end of the path"), ("failed_nodes", INK, "failed node"):
        if nodes := found.get(key):
            scene.marks |= dict.fromkeys(map(find, nodes), tint)
            scene.legend.append(Key(meaning, tint))


def _finder(network: Network) -> Finder:
    """Undoes `plain`. It gives None for what is no node."""

    @cache
    def by_json() -> dict[str, Address]:
        listed = network.addresses if isinstance(network, ListedNetwork) else ()
        return {repr(plain(address)): address for address in listed}

    def find(value: Any) -> Address:
        address = tuple(value) if isinstance(value, list) else value
        return address if address in network else by_json().get(repr(value))

    return find


def _packets(found: Json) -> Sequence[Json]:
    """A proof gives only the cycle. A packet then holds a run of its steps, and waits for the next."""
    if "packets" in found:
        return list(found["packets"])
    if "circuits" in found:
        return list(map(_circuit_as_packet, found["circuits"]))
    cycle = found["cycle"]
    packets: list[dict[str, Any]] = []
    for step, following in pairwise(cycle + cycle[:1] * found.get("complete", True)):
        if not packets or packets[-1]["flow"] != step["flow"]:
            packets.append({"flow": step["flow"], "route": [], "holds": 0})
        packets[-1]["route"].append(step)
        packets[-1] |= {"holds": len(packets[-1]["route"]), "waits_for": following}
    return packets


def _circuit_as_packet(circuit: Json) -> Json:
    held, (first, *others) = (
        [{"from": tail, "to": head, "vc": 0} for tail, head in links]
        for links in (pairwise(circuit["holds"]), circuit["waits_for"])
    )
    return {**circuit, "route": held, "holds": len(held), "waits_for": first, "also_waits_for": others}


def _show_deadlock(scene: Scene, found: Json, find: Finder) -> None:
    packets = _packets(found)
    count = found.get("length", len(packets))
    shown = packets[: MAX_PACKETS if len(packets) == count <= MAX_PACKETS else MAX_PACKETS_LISTED]
    held = [packet["route"][-packet["holds"] :] for packet in shown]
    wanted = [[packet["waits_for"], *packet.get("also_waits_for", ())] for packet in shown]
    with_vc = any(channel["vc"] for channels in held + wanted for channel in channels)
    with_vnet = any(channel.get("vnet") for channels in held + wanted for channel in channels)

    def stroke(channel: Json, tint: str, style: Style, tag: str = "") -> Stroke:
        return Stroke(find(channel["from"]), find(channel["to"]), tint, style, tag, channel.get("port"))

    def words(channel: Json) -> str:
        port = f"[{channel['port']}]" if "port" in channel else ""
        ends = f"{scene.name(find(channel['from']))}{port}→{scene.name(find(channel['to']))}"
        notes = [f"vnet {channel.get('vnet')}"] * with_vnet + [f"VC {channel['vc']}"] * with_vc
        return f"{ends} ({', '.join(notes)})" if notes else ends

    scene.legend += [
        Key("a packet holds this channel", GREY, "arrow"),
        Key("and waits for this one", GREY, "wait"),
    ]
    for number, packet in enumerate(shown):
        # Round a cycle, the last packet is next to the first, and must not look the same.
        tint = colour(number + 2 * (0 < number == len(shown) - 1 and colour(number) == colour(0)))
        tag = _letters(number)
        scene.strokes += [stroke(channel, tint, "arrow", tag) for channel in held[number]]
        scene.strokes += [stroke(channel, tint, "wait") for channel in wanted[number]]
        if number < MAX_PACKETS_LISTED:
            source, dst = (scene.name(find(end)) for end in packet["flow"])
            holds, waits = (
                ", ".join(map(words, held[number])) or "nothing",
                " or ".join(map(words, wanted[number])),
            )
            name = f"{packet['name']} " if "name" in packet else ""
            sends = f"to send {packet['sends']['name']} on" if "sends" in packet else "for"
            story = f"{name}{source} to {dst}: holds {holds}, waits {sends} {waits}"
            scene.legend.append(Key(story, tint, None, tag))
    if count > MAX_PACKETS_LISTED:
        cut = f", of which the first {len(shown):,} are drawn" if len(shown) < count else ""
        scene.legend.append(Key(f"There are {count:,} packets{cut}."))
    if len(shown) == count:
        scene.cycle = list(dict.fromkeys(find(step["from"]) for step in found.get("cycle", ())))
    else:
        scene.around = scene.focus


def _letters(number: int) -> str:
    """A, B, … Z, AA, …: unlike a number, it cannot be taken for a node."""
    return (_letters(number // 26 - 1) if number >= 26 else "") + chr(ord("A") + number % 26)


def _show_route(scene: Scene, found: Json, vcs: object, find: Finder) -> None:
    path, cause = found["path"], found.get("cause")
    source, dst = map(find, found.get("flow", (path[0], path[-1])))
    hops = len(path) - 1
    looping = 0
    if cause == "loop":
        looping = len(found["loop"]) - 1 if "loop" in found else path[-2::-1].index(path[-1]) + 1
    channels = vcs if isinstance(vcs, list) and any(vcs) else None
    for hop in range(max(0, hops - MAX_HOPS), hops):
        tint = VERMILION if hop >= hops - looping else BLUE
        tag = f"VC {channels[hop]}" if channels and channels[hop] else ""
        scene.strokes.append(Stroke(find(path[hop]), find(path[hop + 1]), tint, tag=tag))
    if hops > looping:
        length = f"{hops:,} hop{'s' * (hops != 1)}"
        length += f", where the distance is {found['distance']}" if "distance" in found else ""
        length += f", of which the last {MAX_HOPS} are drawn" if hops > MAX_HOPS else ""
        scene.legend.append(Key(f"the route: {length}", BLUE, "arrow"))
    if looping:
        scene.legend.append(Key("the loop, which never ends", VERMILION, "arrow"))
    if hops <= MAX_HOPS:
        scene.marks[source] = BLUE
    scene.marks[dst] = GREEN
    last, stuck = find(path[-1]), cause in ("no-hop", "not-a-link")
    if hops <= MAX_HOPS and not (stuck and last == source):
        scene.legend.append(Key(f"source {scene.name(source)}", BLUE))
    scene.legend.append(Key(f"destination {scene.name(dst)}", GREEN))
    if stuck:
        scene.marks[last] = VERMILION
        scene.legend.append(Key(f"stuck at {'its source, ' * (last == source)}{scene.name(last)}", VERMILION))
    if found.get("next") is not None:
        if (stray := find(found["next"])) is not None and stray != last:
            scene.strokes.append(Stroke(last, stray, VERMILION, "stray"))
            scene.legend.append(Key("the next hop" + ", over no link" * stuck, VERMILION, "stray"))
        else:
            scene.legend.append(Key(f"It is sent on to {found['next']}, which no link leads to."))


def _show_cut(scene: Scene, half: list[Address]) -> None:
    network, inside = scene.network, set(half)
    scene.tints = {node: BLUE if node in inside else ORANGE for node in network.addresses}
    scene.strokes = [
        Stroke(node, other, INK, "line")
        for node in half
        for other in network.neighbours(node)
        if other not in inside
    ]
    scene.title = f"A least bisection of {network.name}"
    scene.legend.append(Key("the links that are cut", INK, "line"))
