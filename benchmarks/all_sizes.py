"""Time proofs of deadlock freedom for all sizes, beside the enumeration of just one size."""

from pathlib import Path

from measure import TOPOCERT, print_table, run

EXAMPLES = Path(__file__).parent.parent / "examples"
TARGET_SECONDS = {1: 3, 2: 3, 3: 15}
CASES = [
    ("mesh", 2, "routings.py:xy"),
    ("mesh", 2, "routings.py:west_first"),
    ("mesh", 2, "routings.py:odd_even"),
    ("mesh", 2, "routings.py:duato"),
    ("mesh", 2, "all_sizes.py:o1turn"),
    ("mesh", 2, "valiant.py:on_mesh"),
    ("torus", 2, "all_sizes.py:dateline"),
    ("torus", 2, "routings.py:torus_duato"),
    ("hypercube", 1, "all_sizes.py:highest_bit_first"),
    ("hypercube", 1, "duato"),
    ("mesh", 3, "negative-first"),
    ("torus", 3, "all_sizes.py:dateline"),
    ("torus", 3, "duato"),
]
ONE_SIZE = {1: "8", 2: "16x16", 3: "6x6x6"}


def measured(family: str, axes: int, routing: str) -> list[object]:
    chosen = ["--routing", EXAMPLES / routing if ".py" in routing else routing]
    names = "abc"[:axes]
    template = f"{family}:{'x'.join(f'{{{name}}}' for name in names)}"
    proof = run([*TOPOCERT, "deadlock", template, *(f"--for={name}=2.." for name in names), *chosen])
    one = run([*TOPOCERT, "deadlock", f"{family}:{ONE_SIZE[axes]}", "--method", "exhaustive", *chosen])
    if proof.status or one.status:
        raise SystemExit(f"{routing} on {template} does not hold:\n{proof.output}{one.output}")
    times = [proof.seconds, proof.cpu_seconds, TARGET_SECONDS[axes]]
    return [template, routing, *times, ONE_SIZE[axes], one.seconds, one.seconds / proof.seconds]


FAMILIES = EXAMPLES / "families.py"
OWN_FAMILIES = [
    "info {0}:ltq:{{n}} --for n=5..12",
    "paths {0}:spidergon:{{n}} --for n=4.. --routing {0}:across_first --minimal",
    "paths hex-cell:{{d}} --for d=1.. --minimal",
    "deadlock mesh:{{a}}x{{b}} --for a=2.. --for b=2.. --messages req>rsp --vnets req=0,rsp=1",
    "deadlock {0}:spidergon:16 --routing {0}:across_first",
    "deadlock {0}:spidergon:{{n}} --for n=4.. --routing {0}:across_first_dateline",
    "deadlock {0}:augmented_cube:{{n}} --for n=2..64 --routing {0}:mend_highest --rank {0}:minus_highest_flipped_bit",
    "score ring:{{2**n}} {0}:augmented_cube:{{n}} {0}:counting_order --dilation 1 --for n=2..64",
    "embed path:{{6*d**2}} hex-cell:{{d}} --for d=1..",
    "embed ring:{{4*k*k}} mesh:{{2*k}}x{{2*k}} --for k=1..",
    "embed ring:{{2**n}} hypercube:{{n}} --for n=2..64",
]


def on_own_family(command: str) -> list[object]:
    done = run([*TOPOCERT, *(word.format(FAMILIES) for word in command.split())])
    return [command.format("F"), done.output.split()[0], done.seconds, done.cpu_seconds, 10]


if __name__ == "__main__":
    print_table(
        [
            "network",
            "routing",
            "all sizes, s",
            "processor, s",
            "target, s",
            "one size",
            "enumerated, s",
            "ratio",
        ],
        (measured(*case) for case in CASES),
    )
    print_table(["command", "verdict", "s", "processor, s", "target, s"], map(on_own_family, OWN_FAMILIES))
