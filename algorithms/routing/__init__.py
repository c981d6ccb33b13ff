"""Routings that belong to no one paper: the standard ones of grids, and those for any network."""
