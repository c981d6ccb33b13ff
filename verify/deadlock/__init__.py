"""Deadlock: the dependencies of a routing, and the checks of each kind of witness. Start with verdict.py."""
