"""Qatawneh's paper: the hex-cell network, and a linear array laid through it."""
