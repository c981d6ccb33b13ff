"""Theorems about the Linear Crossed Cube and its load balancing, and the claims of its paper."""
