"""What Lean proves about the KMS-cube, and the functions that those theorems speak of."""

from topocert.algorithms.kms import network, routing
from topocert.algorithms.kms.family import ROUTINGS
from topocert.verify.lean.paper import Function, LeanPaper, LeanResult
from topocert.verify.lean.types import INT
from topocert.verify.network import is_below

EVERY_CUBE = "all k, m and s with 0 <= s <= k and m >= 0, and all pairs of nodes"

PAPER = LeanPaper(
    "Kms",
    functions=(
        Function(is_below, (INT, INT)),
        Function(network.node_count, (INT,) * 3),
        Function(network.port_count, (INT,) * 2),
        Function(network.neighbour, (INT,) * 4),
        Function(network.class_bits, (INT,) * 3),
        Function(network.diameter, (INT,) * 3),
        Function(routing.first_column, (INT,) * 3),
        Function(ROUTINGS["tour"].function, (INT,) * 7),
        Function(ROUTINGS["two-vc"].function, (INT,) * 7),
    ),
    results=(
        LeanResult(
            "kms/tour",
            "Each hop of the tour is a link, and the packet arrives within the stated diameter",
            EVERY_CUBE,
            theorems=("Kms.tour_arrives", "Kms.stated_diameter"),
        ),
        LeanResult(
            "kms/two-vc",
            "Each hop of two-vc is a link on one of two virtual channels, the packet arrives within the "
            "stated diameter plus two hops for each class bit, and in full duplex there is no deadlock",
            EVERY_CUBE,
            theorems=("Kms.two_vc_arrives", "Kms.two_vc_never_deadlocks"),
        ),
    ),
)
