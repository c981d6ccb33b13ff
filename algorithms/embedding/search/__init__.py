"""Exact and heuristic searches for embeddings. They know no family of networks."""
