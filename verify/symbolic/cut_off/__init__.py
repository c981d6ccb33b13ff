"""Why a proof about one hypercube of k dimensions can cover every larger one.

Suppose that a goal of `all_sizes` is false in some state of a larger cube. Delete all but k of its dimensions. If the
routing and the witness use only the operations of `kinds`, each of their steps commutes with the deletion, provided
that a few dimensions are kept, such as the highest in which two compared words differ. Their number is the step's
price, and does not depend on n. If the prices add up to k at most, some choice keeps them all. Then the goal is false
in the cube of k dimensions too, where z3 has proved it.

`expressions` and `statements` price a call of the routing, and `goals` adds the witness.
"""
