"""Made-up config.ini files, laid out as gem5 writes them."""

TOP = "system.ruby.network"


def config(routers, links, endpoints=None, vnets=3, **settings):
    """A link is (tail, head, weight), perhaps with the virtual networks that it carries. An endpoint is a router, or
    a router and its virtual networks."""
    endpoints = [
        e if isinstance(e, tuple) else (e, "") for e in (range(routers) if endpoints is None else endpoints)
    ]
    parts = {
        "routers": [{"type": "GarnetRouter", "router_id": number} for number in range(routers)],
        "ext_links": [
            {
                "ext_node": f"system.ruby.l1_cntrl{number}",
                "int_node": f"{TOP}.routers{router}",
                "supported_vnets": carried,
                "weight": 1,
            }
            for number, (router, carried) in enumerate(endpoints)
        ],
        "int_links": [
            {
                "src_node": f"{TOP}.routers{tail}",
                "dst_node": f"{TOP}.routers{head}",
                "src_outport": f"To{head}",
                "supported_vnets": "".join(carried),
                "weight": weight,
            }
            for tail, head, weight, *carried in links
        ],
    }
    top = {"type": "GarnetNetwork", "number_of_virtual_networks": vnets, "routing_algorithm": 0, **settings}
    sections = {"root": {"type": "Root"}, TOP: top}
    for key, listed in parts.items():
        named = {f"{TOP}.{key}{number}": section for number, section in enumerate(listed)}
        top[key] = " ".join(named)
        sections |= named
    return "".join(
        f"[{name}]\n" + "".join(f"{key}={value}\n" for key, value in section.items()) + "\n"
        for name, section in sections.items()
    )


def mesh_links(side, west=1, east=1, vertical=2, first=0):
    """The defaults are Mesh_XY's weights."""
    links = []
    for node in range(first, first + side * side):
        if (node - first) % side < side - 1:
            links += [(node, node + 1, east), (node + 1, node, west)]
        if node - first < side * (side - 1):
            links += [(node, node + side, vertical), (node + side, node, vertical)]
    return links
