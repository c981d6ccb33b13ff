"""From Python functions to SMT formulas, and the solver calls that decide them."""
