"""Make a routing free of deadlock by finding an order of the channels that every route can climb.

An order is a sequence of links, lowest first. The k-th appearance of a link is its virtual channel k, so a
route can climb the order exactly if its links are a subsequence of it.
"""
