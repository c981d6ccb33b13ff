"""The one table of built-in families. A family that is listed here works by name in every command."""

from topocert.algorithms.crossed_cube.family import crossed_cube
from topocert.algorithms.hex_cell.family import hex_cell
from topocert.algorithms.hypercycle.family import complete, hypercube, hypercycle, mesh, path, ring, torus
from topocert.algorithms.kms.family import kms, metacube
from topocert.algorithms.lcq.family import lcq
from topocert.algorithms.networks.circulant import circulant, lec
from topocert.algorithms.networks.dragonfly import dragonfly
from topocert.algorithms.networks.exchanged_cube import exchanged_crossed_cube, exchanged_cube
from topocert.algorithms.networks.fat_tree import fat_tree
from topocert.algorithms.networks.star import star, star_crossed_cube, star_cube
from topocert.algorithms.networks.tree import tree
from topocert.verify.network import Network

FAMILIES = {
    family.name: family
    for family in (
        circulant,
        complete,
        crossed_cube,
        dragonfly,
        exchanged_crossed_cube,
        exchanged_cube,
        fat_tree,
        hex_cell,
        hypercube,
        hypercycle,
        kms,
        lcq,
        lec,
        mesh,
        metacube,
        path,
        ring,
        star,
        star_crossed_cube,
        star_cube,
        torus,
        tree,
    )
}


def is_built_in(network: Network) -> bool:
    """Whether the network's name alone is enough to build it again."""
    return network.family in FAMILIES.values()
