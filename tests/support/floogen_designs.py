"""Made-up designs for floogen. JSON is YAML too, so `json.dumps` writes one."""


def endpoint(name, array=None, base=None, manager=True, widths=("narrow",)):
    """With a base address it is a subordinate."""
    described = {"name": name} | ({"array": array} if array else {})
    if manager:
        described["mgr_port_protocol"] = [f"{width}_in" for width in widths]
    if base is not None:
        described["sbr_port_protocol"] = [f"{width}_out" for width in widths]
        described["addr_range"] = {"base": base << 32, "size": 4096}
    return described


def design(algorithm, endpoints, routers, connections, widths=("narrow",), **routing):
    bus = {"protocol": "AXI4", "data_width": 64, "addr_width": 48, "id_width": 2, "user_width": 1}
    return {
        "name": "made_up",
        "description": "A test",
        "network_type": "narrow-wide" if "wide" in widths else "axi",
        "routing": {"route_algo": algorithm, **routing},
        "protocols": [
            {"name": f"{width}_{way}", "type": width, **bus} for width in widths for way in ("in", "out")
        ],
        "endpoints": endpoints,
        "routers": routers,
        "connections": connections,
    }


def mesh(algorithm, side=3, extra=None, widths=("narrow",), **routing):
    """A tile on each router. `extra` is one more endpoint, its router's place, and its direction."""
    every = [[0, side - 1]] * 2
    endpoints = [endpoint("tile", [side, side], 0, widths=widths)]
    connections = [{"src": "tile", "dst": "r", "src_range": every, "dst_range": every, "dst_dir": "Eject"}]
    if extra:
        endpoints.append(extra[0])
        connections.append({"src": extra[0]["name"], "dst": "r", "dst_idx": extra[1], "dst_dir": extra[2]})
    routers = [{"name": "r", "array": [side, side], "degree": 5}]
    return design(algorithm, endpoints, routers, connections, widths, **routing)


def graph(algorithm, size, pairs, **directions):
    """Routers r0, r1, … with a tile each, joined in the given pairs."""
    connections = [{"src": f"r{one}", "dst": f"r{other}", **directions} for one, other in pairs]
    connections += [{"src": "tile", "src_idx": [number], "dst": f"r{number}"} for number in range(size)]
    routers = [{"name": f"r{number}"} for number in range(size)]
    return design(algorithm, [endpoint("tile", [size], 0)], routers, connections)
