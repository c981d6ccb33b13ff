"""Delivery, by enumeration: the states that packets reach, and whether each packet arrives. Start with paths.py."""
