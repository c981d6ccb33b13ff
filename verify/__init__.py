"""The trusted base: what networks, routings and results are, and the checkers that decide claims."""
