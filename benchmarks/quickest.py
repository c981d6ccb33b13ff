"""The default method against each `--method`, and jobs that must work or be refused at once.

The default should take no more than twice the best method plus a second. Each run is stopped after a minute.

Usage: python benchmarks/quickest.py
"""

from measure import TOPOCERT, print_table, run

QUESTIONS = (
    "deadlock torus:100x100",
    "deadlock torus:32x32x32",
    "deadlock ring:100000",
    "deadlock torus:64x64 --routing duato",
    "deadlock crossed-cube:13",
    "deadlock torus:34x34 --routing dateline",
    "deadlock mesh:64x64",
    "deadlock mesh:32x32 --routing duato",
    "deadlock hex-cell:30",
    "paths crossed-cube:11",
    "paths crossed-cube:12",
    "paths hypercube:12 --minimal",
)
LARGE_JOBS = ("simulate hypercube:20", "repair torus:70x70", "info mesh:16x16 --bisection")
ANSWERS = {0: "done", 1: "refuted", 2: "refused"}


def methods():
    for question in QUESTIONS:
        runs = [
            run([*TOPOCERT, *question.split(), "--method", method], timeout=60)
            for method in ("auto", "exhaustive", "smt")
        ]
        seconds = [one.cpu_seconds if one.status in (0, 1) else None for one in runs]
        target = 2 * min(filter(None, seconds[1:]), default=60) + 1
        yield question, *(figure or "no verdict" for figure in seconds), float(target)


def large_jobs():
    for job in LARGE_JOBS:
        found = run([*TOPOCERT, *job.split()], timeout=60)
        yield job, ANSWERS.get(found.status, "no answer"), found.cpu_seconds, found.megabytes


if __name__ == "__main__":
    print_table(["processor seconds", "default", "exhaustive", "smt", "target"], methods())
    print()
    print_table(["job", "answer", "processor seconds", "MB"], large_jobs())
