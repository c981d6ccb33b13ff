"""The verdict on an InfiniBand fabric, from the plain data of its cables, tables and lanes.

A LID is a port's address. Each path has a service level (SL), which each link maps to a virtual lane (VL).
"""
