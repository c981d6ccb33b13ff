"""The paper of Dimopoulos and others: hypercycles, e-cube routing on them, and circuit switching."""
