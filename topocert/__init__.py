"""Proofs and counterexamples for embeddings, routings and deadlock in interconnection networks."""
