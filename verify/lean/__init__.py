"""Prints Python functions as Lean definitions, and has Lean check the proofs about them."""
