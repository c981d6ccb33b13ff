"""What `topocert check` confirms beyond checker.py: that the built-ins named are the ones listed."""
