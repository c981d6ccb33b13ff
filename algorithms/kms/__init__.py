"""Li's KMS-cube: the network, its routings and a cycle through all its nodes."""
