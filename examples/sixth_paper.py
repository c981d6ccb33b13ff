"""A sixth paper: twisted, augmented and crossed cubes, and the Spidergon.

Its networks and routings are in families.py. Decide its claims with:  topocert audit examples/sixth_paper.py
"""

from families import (
    across_first,
    across_first_dateline,
    augmented_cube,
    counting_order,
    ltq,
    mend_highest,
    minus_highest_flipped_bit,
    spidergon,
)

from topocert import Flaw, claim, deadlock, embed, equal, info, paths, score


@claim(
    "sixth/ltq-diameter",
    "Theorem 1",
    "The locally twisted cube has diameter ⌈(n+3)/2⌉",
    over={"n": range(5, 13)},
)
def diameter(n):
    return equal(info(ltq(n)).facts["diameter"], (n + 4) // 2)


@claim("sixth/spidergon-shortest", "Theorem 2", "Going across first is a shortest route")
def shortest():
    return paths(spidergon("{n}"), routing=across_first, minimal=True, for_="n=4..")


@claim("sixth/spidergon-no-deadlock", "Theorem 3", "On 16 nodes, it cannot deadlock on one virtual channel")
def one_channel():
    return deadlock(spidergon(16), routing=across_first)


@one_channel.corrected("With a dateline, it cannot deadlock at any size")
def dateline():
    return deadlock(spidergon("{n}"), routing=across_first_dateline, for_="n=4..")


# Words of bits need a bound. This proof and the next reach 64 too, in some seconds more.
@claim("sixth/augmented-no-deadlock", "Theorem 4", "Mending the highest wrong bit cannot deadlock")
def highest_bit():
    return deadlock(
        augmented_cube("{n}"), routing=mend_highest, rank=minus_highest_flipped_bit, for_="n=2..16"
    )


@claim("sixth/augmented-ring", "Theorem 5", "Counting order is a ring of dilation 1")
def ring():
    return score("ring:{2**n}", augmented_cube("{n}"), counting_order, dilation=1, for_="n=2..16")


@claim(
    "sixth/augmented-connectivity",
    "Theorem 6",
    "The augmented cube has connectivity 2n − 1",
    over={"n": range(2, 7)},
    flaw=Flaw.MISPRINT,
    if_refuted="The statement leaves out the exception at n = 3.",
)
def connectivity(n):
    return equal(info(augmented_cube(n), connectivity=True).facts["connectivity"], 2 * n - 1)


@connectivity.corrected("It is 2n − 1, but 4 at n = 3", over={"n": range(2, 7)})
def connectivity_but_at_three(n):
    return equal(info(augmented_cube(n), connectivity=True).facts["connectivity"], 4 if n == 3 else 2 * n - 1)


@claim("sixth/crossed-two-nodes", "Theorem 7", "The crossed 4-cube stays Hamiltonian if two nodes fail")
def two_nodes():
    return embed("ring:all", "crossed-cube:4", node_faults=2)


@claim("sixth/crossed-three-links", "Theorem 7", "The crossed 4-cube stays Hamiltonian if three links fail")
def three_links():
    return embed("ring:all", "crossed-cube:4", faults=3)


@claim(
    "sixth/crossed-every-pair", "Theorem 8", "If a link fails, a Hamiltonian path still joins every two nodes"
)
def every_pair():
    return embed("path:all", "crossed-cube:4", between="all", faults=1)


@claim("sixth/mesh-pinned", "Section 5", "A 2×3 job fits a 3×3 mesh with its corner on the centre")
def pinned():
    return embed("mesh:2x3", "mesh:3x3", pin="0,0=1,1")
