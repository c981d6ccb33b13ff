"""One module a command. The command line is derived from the signature and docstring of its function."""
