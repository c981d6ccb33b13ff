"""From the check of a paper's claim to its verdict, and from many verdicts to one. Start with claim.py."""
