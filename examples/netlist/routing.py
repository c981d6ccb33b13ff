"""The router of route.v, as its gates compute it. Yosys makes the netlist:

yosys -p 'prep -flatten -top route; techmap; aigmap; opt_clean; write_aiger -ascii -symbols route.aag' route.v

With `-D FAULT`, and another name for the output, it makes faulty.aag.
"""

import topocert

STEPS = ((1, 0), (-1, 0), (0, 1), (0, -1), (0, 0))


def wired(gates):
    """The routing of a mesh with these gates in each router."""

    def routing(node, dst):
        x, y = node
        ports = gates(x=x, y=y, dst_x=dst[0], dst_y=dst[1]).ports
        for port in range(5):
            if ports >> port & 1:
                yield x + STEPS[port][0], y + STEPS[port][1]

    return routing


west_first = wired(topocert.netlist("route.aag"))
faulty = wired(topocert.netlist("faulty.aag"))
