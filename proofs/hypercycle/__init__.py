"""Theorems about routing in hypercycles, and the claims of their paper."""
