"""The trusted base: what networks, routings and results are, and the checkers that decide claims.

It has four tiers, and import-linter keeps a lower one from importing a higher: `checker.py` alone; the exhaustive
checks; proofs by z3, in `smt`, `theorems`, `symbolic` and `claims`; and proofs by Lean, in `lean`.
"""
