"""Files of rows about the nodes of a known network: routing tables, flows, maps and loads."""
