"""What every check needs in order to run: errors, time limits, threads, numba, and the SAT solver with its checker."""
