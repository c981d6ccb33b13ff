"""Embeddings that belong to no one paper: by formula, and by search.

An embedding places the nodes of a *guest* network on those of a *host*, and each guest link on a host path.
Its *dilation* is the length of the longest path, and its *congestion* the most paths that share a host link.
"""
