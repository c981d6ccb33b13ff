"""Proofs by z3 about routings and maps, on networks too large to list and on all sizes at once."""
