"""Shares stops among vehicles, west to east, and searches for a short route through each share."""
import argparse
import json
import math
import random
import time


def length(route):
    return sum(math.dist(a, b) for a, b in zip(route, route[1:]))


def shorten(route, seconds):
    deadline = time.monotonic() + seconds
    while len(route) > 2 and time.monotonic() < deadline:
        i, j = sorted(random.sample(range(len(route) + 1), 2))
        route = min(route, route[:i] + route[i:j][::-1] + route[j:], key=length)
    return route


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("stops", type=json.loads, help='such as [{"x": 0, "y": 1}]')
parser.add_argument("--vehicles", type=int, default=1)
parser.add_argument("--seconds", type=float, default=1, help="how long to search")
options = parser.parse_args()

stops = sorted((stop["x"], stop["y"]) for stop in options.stops)
size = math.ceil(len(stops) / options.vehicles)
shares = [stops[first : first + size] for first in range(0, len(stops), size)]
print(json.dumps([shorten(share, options.seconds / len(shares)) for share in shares]))
