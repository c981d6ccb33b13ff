"""The claims of the five papers, one module a paper."""
