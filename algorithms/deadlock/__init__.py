"""Search for a witness either way: escape channels, or a deadlock. verify/deadlock/verdict.py judges it."""
