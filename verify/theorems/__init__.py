"""Theorems as Python functions, and the rules by which z3 proves them. Start with theorem.py."""
