"""Readers for the files of tools that design networks on chips. They decide nothing."""
