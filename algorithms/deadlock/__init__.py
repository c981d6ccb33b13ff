"""Search for escape channels, which rule out a deadlock, or for a deadlock. verify/deadlock/ checks either.

Start at `stages.py`. A *resource* is what one packet holds at a time: a channel or, in half duplex, both of its
directions. A packet is *tied* if it must wait for the hop that it picked. A *worm* is a packet with the
resources that it holds.
"""
