"""The rings and paths that are cut from the Hamiltonian cycle have dilation 1, and do not overlap."""

from functools import partial

from topocert.algorithms.family import Construction, traits
from topocert.algorithms.kms.ring import block_bits, cycle_position, descend, layer_node
from topocert.algorithms.kms.routing import gray
from topocert.proofs.kms.routes import below, is_link, label
from topocert.proofs.theorem import Theorem, assume, theorem, use
from topocert.verify.network import FormulaNetwork


def _on_ring(position: int, blocks: int, t: int, cuts: tuple[int, ...]) -> int:
    for block in range(blocks - 1, -1, -1):
        position = descend(position, block, t, cuts)
    return position


def layer_is_a_cycle(host: FormulaNetwork, k: int, t: int, cuts: tuple[int, ...]) -> Theorem:
    """The cycle of one layer, by induction on the blocks."""
    position, counts = below(1 << t + 2 * (len(cuts) - 1)), range(len(cuts))

    @theorem(
        name=f"blocks-{label(host)}",
        types={"blocks": below(len(cuts)), "p": position},
        cases={"blocks": counts},
    )
    def each_block_adds_its_bits(blocks: int, p: int) -> bool:
        assume(p < 1 << t + 2 * blocks)
        node, last = layer_node(p, blocks, k, t, cuts), blocks - 1
        if blocks == 0:
            return node == gray(p)
        inner = layer_node(descend(p, last, t, cuts), last, k, t, cuts)
        return node == inner | block_bits(p >> t + 2 * last, last, k, t)

    @theorem(
        name=f"layer-{label(host)}",
        types={"blocks": below(len(cuts)), "p": position, "q": position},
        cases={"blocks": counts},
        hide=[layer_node],
        decreases=lambda blocks: blocks,
    )
    def each_block_makes_a_cycle(blocks: int, p: int, q: int) -> bool:
        """With its free bits fixed, the nodes that the first blocks reach lie on one cycle."""
        length, last, used = 1 << t + 2 * blocks, blocks - 1, (1 << t) - 1
        assume(p < length and q < length)
        use(each_block_adds_its_bits, blocks, p)
        use(each_block_adds_its_bits, blocks, q)
        if blocks:
            use(each_block_makes_a_cycle, last, descend(p, last, t, cuts), descend(q, last, t, cuts))
        for block in range(blocks):
            used |= block_bits(2, block, k, t)
        a, b = layer_node(p, blocks, k, t, cuts), layer_node(q, blocks, k, t, cuts)
        adjacent = p != q and (p == (q + 1) % length or q == (p + 1) % length)
        assert a | b | used == used and (a == b) == (p == q) and (not adjacent or is_link(a, b, host))
        return a & (1 << t) - 1 == gray(_on_ring(p, blocks, t, cuts))

    return each_block_makes_a_cycle


def embeds(guest: FormulaNetwork, host: FormulaNetwork, construction: Construction) -> Theorem | None:
    place, copies, nodes = construction.place, below(construction.copies), below(guest.size)
    if not isinstance(place, partial) or "cuts" not in place.keywords:
        return None
    out, gap, k, t, cuts = (place.keywords[name] for name in ("out", "gap", "k", "t", "cuts"))
    layers, blocks, last = layer_is_a_cycle(host, k, t, cuts), len(cuts) - 1, host.size - 1
    types = {"copy": copies, "node": nodes, "port": below(guest.ports), "copy_2": copies, "node_2": nodes}
    kind = "ring" if traits(guest).wraps else "path"
    name = f"{kind}-{'' if guest.size == host.size else f'{guest.size}-'}in-{label(host)}"

    def position(copy: int, node: int) -> int:
        return cycle_position(copy, node, out, gap)

    @theorem(name=f"{name}-positions", types=types)
    def follow_on_or_mirror(copy: int, node: int, port: int, copy_2: int, node_2: int) -> bool:
        beside = guest.neighbour(node, port)
        p, q = position(copy, node), position(copy, beside)
        assert 0 <= p <= last and 0 <= q <= last and 0 <= position(copy_2, node_2) <= last
        assert beside == node or abs(p - q) in (1, last) or (out < guest.size and p + q == last)
        return p != position(copy_2, node_2) or (copy == copy_2 and node == node_2)

    @theorem(
        name=name,
        claim=f"{guest.name} embeds in {host.name} with dilation 1, one-to-one over all its copies",
        types=types,
        hide=[layer_node, cycle_position],
    )
    def lands_on_links(copy: int, node: int, port: int, copy_2: int, node_2: int) -> bool:
        image, beside = place(copy, node), guest.neighbour(node, port)
        use(follow_on_or_mirror, copy, node, port, copy_2, node_2)
        for other in (position(copy, beside), position(copy_2, node_2)):
            use(
                layers,
                blocks,
                descend(position(copy, node), blocks, t, cuts),
                descend(other, blocks, t, cuts),
            )
        assert host.numbering.is_node(image)
        assert beside == node or is_link(image, place(copy, beside), host)
        return image != place(copy_2, node_2) or (copy == copy_2 and node == node_2)

    return lands_on_links
