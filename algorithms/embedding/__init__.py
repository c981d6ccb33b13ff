"""Embeddings that belong to no one paper: by formula, and by search."""
