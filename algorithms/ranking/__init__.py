"""Find the invariant and the rank that prove a routing right. `verify.symbolic.all_sizes` checks them.

Both are guessed from sample routes. Where the check finds a gap, the routes from there join the samples.
"""
