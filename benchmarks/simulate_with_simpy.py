"""The model of `topocert simulate` on a half-duplex hypercube with one port, as one would write it in SimPy.

Usage: simulate_with_simpy.py DIMENSIONS STRATEGIES LOADS DURATION RUNS. Prints the events and mean delays.
An event is counted as topocert counts it: a header's decision, one step of a retreat, or a release.
"""

import json
import math
import random
import sys

import simpy

HOP, POLLS = 0.01, 50


class Cube:
    def __init__(self, n, strategy, load, seed, warm_up):
        self.n, self.strategy, self.warm_up = n, strategy, warm_up
        self.env, self.random = simpy.Environment(), random.Random(seed)
        nodes = 1 << n
        self.links = {
            (u, d): simpy.Resource(self.env) for u in range(nodes) for d in range(n) if not u >> d & 1
        }
        self.events, self.delays = 0, []
        for node in range(nodes):
            self.env.process(self.source(node, rate=load * (nodes - 1) / nodes))

    def source(self, node, rate):
        port = simpy.Resource(self.env)
        while True:
            yield self.env.timeout(self.random.expovariate(rate))
            self.env.process(self.message(node, node ^ self.random.randrange(1, 1 << self.n), port))

    def message(self, node, dst, port):
        env, arrived, path, polled = self.env, self.env.now, [], 0
        is_long = (node ^ dst).bit_count() >= math.ceil(self.n * 3 / 4)
        waits = self.strategy == "e-cube" or (self.strategy == "mixed" and is_long)
        with port.request() as turn:
            yield turn
            while node != dst:
                self.events += 1
                ways = [(d, self.links[node & ~(1 << d), d]) for d in range(self.n) if (node ^ dst) >> d & 1]
                ways = ways[:1] if waits else [(d, link) for d, link in ways if not link.count]
                patience = {"persist": POLLS, "persist-length": POLLS * len(path)}.get(self.strategy, 0)
                if ways:
                    d, link = self.random.choice(ways)
                    request = link.request()
                    yield request
                    path.append((node, link, request))
                    node, polled = node ^ (1 << d), 0
                    yield env.timeout(HOP)
                elif not path or polled < patience:
                    polled += 1
                    yield env.timeout(HOP)
                else:
                    keep = 0 if self.strategy == "origin" else self.random.randrange(len(path))
                    while len(path) > keep:
                        yield env.timeout(HOP)
                        self.events += 1
                        node, link, request = path.pop()
                        link.release(request)
                    polled = 0
                    yield env.timeout(self.random.expovariate(1 / HOP))
            yield env.timeout(len(path) * HOP + 1)
            self.events += 2
            for _, link, request in path:
                link.release(request)
        if env.now >= self.warm_up:
            self.delays.append(env.now - arrived)


def main(n, strategies, loads, duration, runs):
    events, points = 0, []
    for strategy in strategies.split(","):
        for load in map(float, loads.split(",")):
            delays = []
            for seed in range(int(runs)):
                cube = Cube(int(n), strategy, load, seed, float(duration) / 10)
                cube.env.run(until=float(duration) * 1.1)
                events += cube.events
                delays += cube.delays
            points.append({"strategy": strategy, "load": load, "delay": sum(delays) / len(delays)})
    print(json.dumps({"events": events, "points": points}))


if __name__ == "__main__":
    main(*sys.argv[1:])
