"""A user's function: the arguments that it takes, the other data that it reads, and how it is called."""
