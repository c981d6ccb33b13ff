"""The paper on the Linear Crossed Cube: the network, and load balancing by Minimum Distance Scheduling."""
