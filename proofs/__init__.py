"""Theorems about the functions in algorithms/, and the claims of the five papers."""
