"""Make a routing free of deadlock by finding an order of the channels that every route can climb.

An order is a sequence of links, lowest first. The k-th appearance of a link is its virtual channel k, so a
route can climb the order exactly if its links are a subsequence of it.

Routes are first merged into one order. If that needs too many virtual channels, the lowest are replaced by an
up*/down* order, which connects every pair, and the whole is improved by annealing. On a small network, z3 then
finds a better order or shows that there is none. On any network, a cycle of hops that every minimal routing
must take shows that one virtual channel is too few.
"""
