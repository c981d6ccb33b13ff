"""Theorems about the crossed cube and its tori, and the claims of its paper."""
