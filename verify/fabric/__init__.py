"""The verdict on an InfiniBand fabric, from the plain data of its cables, tables and lanes."""
