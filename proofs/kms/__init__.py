"""Theorems about the KMS-cube, and the claims of its slides."""
