"""Theorems about the hex-cell and its linear array, and the claims of its paper."""
