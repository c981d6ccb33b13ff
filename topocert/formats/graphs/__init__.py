"""One reader for each format of network file. formats/networks.py has the table of them."""
