"""What the LCQ paper says of Minimum Distance Scheduling (MDS)."""

import itertools
import statistics
from collections.abc import Iterator

from topocert.algorithms.crossed_cube.family import crossed_cube
from topocert.algorithms.hypercycle.family import hypercube
from topocert.algorithms.lcq.balance import cap_for, imbalance, minimum_distance_schedule
from topocert.algorithms.lcq.family import lcq
from topocert.algorithms.lcq.workloads import run_stages, scatter
from topocert.algorithms.networks.circulant import lec
from topocert.proofs.claim import claim, untestable
from topocert.proofs.lcq import balance as theorems
from topocert.proofs.lcq.balance_checks import schedule_fault
from topocert.verify.claims.claim import Flaw
from topocert.verify.claims.comparing import equal, fails
from topocert.verify.network import Network
from topocert.verify.result import Result, Verdict

ORDER = "the threshold is the ideal load rounded up, and nodes act in order of their numbers"
FROM_MOVES_TO_STAGES = (
    "written argument: a stage makes this move on each link of each node above the cap, and no other, "
    "so a link that is settled stays so"
)
SEEDS = range(1, 41)
LEAST_LIF_IN_TABLE_3 = {"LCQ": 29, "HC": 49, "LEC": 31}
FIRST_LIF_IN_THE_TEXT = {"LCQ": 20, "HC": 30, "LEC": 30}


def _loads(nodes: int, tasks: int) -> Iterator[list[int]]:
    """Every way to place the tasks."""
    for places in itertools.combinations_with_replacement(range(nodes), tasks):
        yield [places.count(node) for node in range(nodes)]


@claim(
    "lcq/mds-one-hop",
    "Section IV",
    "MDS moves tasks one hop, from overloaded to underloaded nodes",
    over={"n": range(2, 9), "tasks": range(6)},
    scope="every placing of the tasks",
    reading=ORDER,
)
def one_hop(n: int, tasks: int) -> Iterator[Result]:
    links = lcq(n).links
    for loads in _loads(n, tasks):
        fault = schedule_fault(links, loads, minimum_distance_schedule(links, loads))
        yield equal((loads, fault), (loads, None))


@claim(
    "lcq/mds-balances",
    "Section IV",
    "MDS balances any load fully",
    over={"n": range(2, 9), "tasks": range(9)},
    scope="every placing of the tasks",
    reading=ORDER,
    flaw=Flaw.UNSTATED_CHOICE,
    remark="The paper reports balance only as a tendency of its own large loads, which it does not give.",
)
def balances(n: int, tasks: int) -> Result | bool:
    links = lcq(n).links
    for loads in _loads(n, tasks):
        after = minimum_distance_schedule(links, loads).loads
        if max(after) > cap_for(tasks, n):
            why = f"{loads} ends as {after}, with LIF {float(imbalance(after)):.0%}"
            return fails(why, {"loads": loads, "after": after})
    return True


@balances.corrected("Afterwards no overloaded node has an underloaded neighbour")
def _settled() -> list[Result]:
    moves = (theorems.no_move_crosses_the_cap, theorems.a_move_settles_its_link)
    return [theorem.prove().assuming(FROM_MOVES_TO_STAGES) for theorem in moves]


@claim(
    "lcq/lif-in-text-and-table",
    "Section IV, Table 3",
    "The first LIFs in the text are no less than the table's minima",
    over={"network": list(FIRST_LIF_IN_THE_TEXT)},
    flaw=Flaw.UNSTATED_CHOICE,
    reading="the text and the table give the same measure of the same runs",
    remark="The comparison is ours. The text reads a plot of averages, and the paper does not say over what "
    "the table's minima are taken.",
)
def text_agrees_with_table(network: str) -> Result | bool:
    first, least = FIRST_LIF_IN_THE_TEXT[network], LEAST_LIF_IN_TABLE_3[network]
    why = f"it starts at {first}%, below its minimum of {least}%"
    return first >= least or fails(why, {"first": first, "least": least})


untestable(
    "lcq/table-3-ranking",
    "Table 3",
    "Under MDS, LCQ has the lowest LIF and the hypercube the highest",
    reason="The paper gives neither the networks' sizes nor the workload.",
)
untestable(
    "lcq/table-3-times",
    "Table 3, Figure 9",
    "LCQ is balanced in the least time",
    reason="The paper gives no sizes, workload, program or machine.",
)


def _mean_lif(network: Network) -> tuple[float, float]:
    """The mean over the seeds, and its standard error."""
    runs = (run_stages(network.links, scatter(seed), 10) for seed in SEEDS)
    means = [statistics.fmean(imbalance(schedule.loads) for _, schedule in run) for run in runs]
    return statistics.fmean(means), statistics.stdev(means) / len(means) ** 0.5


@claim(
    "lcq/lowest-imbalance",
    "Figure 8",
    "MDS leaves less imbalance on LCQ than on its rivals",
    reading=f"64 nodes and our scatter workload; {ORDER}",
    statistical=True,
)
def lowest_imbalance() -> Result:
    lifs = {network.name: _mean_lif(network) for network in (lcq(64), lec(64), hypercube(6), crossed_cube(6))}
    shown = ", ".join(f"{name} {mean:.0%} ± {error:.0%}" for name, (mean, error) in lifs.items())
    return Result(
        "mean LIF",
        Verdict.UNKNOWN,
        scope=f"{len(SEEDS)} seeds of 10 stages",
        facts={"mean_lif_and_standard_error": lifs},
        reason=f"Mean LIF ± standard error under our workload, not the paper's: {shown}.",
    )
