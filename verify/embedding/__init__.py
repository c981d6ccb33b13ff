"""Embeddings, by a look at every guest link: dilation, congestion, and obstacles that counting finds."""
