"""Links as arrays, and the ranks, cycles and distances that are computed on them."""
