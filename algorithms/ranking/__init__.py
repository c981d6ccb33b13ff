"""Searches for a proof that a routing is right. `verify.symbolic.all_sizes` checks it, so nothing here is trusted.

The proof, or witness, has an invariant, which is true of every state that a packet can reach, and a rank, which
rises along every route. Both are guessed from sample routes. Where the check finds a state in which they fail
(a gap), the routes from there join the samples. Start with search.py.
"""
