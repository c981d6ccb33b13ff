"""Deadlock: dependency graphs, their ranks and cycles, and the replay of a deadlock."""
