"""Time `topocert prove` on the whole library, beside cvc5 on the very same obligations.

cvc5 is handed finished formulas, while `prove` also translates them and runs a witness for each theorem.
"""

import argparse
import json
import sys
import tempfile

from measure import TOPOCERT, print_table, run

from topocert.proofs.library import library

TARGET_SECONDS = 45


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--families", action="store_true", help="time each family apart too")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--cvc5-seconds", type=float, default=70)
    options = parser.parse_args()
    families = dict.fromkeys(name.partition("/")[0] for name in library()) if options.families else ()
    common, rows = ["--json", "--jobs", options.jobs], []
    for subject in [(), *((family,) for family in families)]:
        with tempfile.TemporaryDirectory() as folder:
            ours = run([*TOPOCERT, "prove", *subject, "--export", folder, *common])
            if ours.status != 0:
                sys.exit(f"prove {' '.join(subject)} ended with status {ours.status}")
            peer = run([*TOPOCERT, "prove", "--recheck", folder, "--timeout", options.cvc5_seconds, *common])
        facts, second = json.loads(ours.output)["facts"], json.loads(peer.output)["facts"]
        name = subject[0] if subject else f"all (target {TARGET_SECONDS} s)"
        agreed = f"{second['agreed']} of {second['obligations']}"
        ratio = peer.seconds / ours.seconds
        rows.append([name, facts["theorems"], ours.seconds, ours.cpu_seconds, peer.seconds, agreed, ratio])
    print_table(
        ["library", "theorems", "prove, s", "processor, s", "cvc5, s", "cvc5 agrees on", "ratio"], rows
    )


if __name__ == "__main__":
    main()
