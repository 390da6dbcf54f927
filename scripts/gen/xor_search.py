# SPDX-License-Identifier: GPL-2.0-or-later
"""Short sequences of XORs for a small linear map, by Boyar and Peralta's heuristic."""

import itertools
import random
from collections.abc import Sequence

# A wire is the XOR of the inputs whose bits are set in it.  A step names its two operands.
Step = tuple[int, int]


def attempt(inputs: int, targets: Sequence[int], ties: random.Random) -> list[Step]:
    """Always adds the wire that brings the targets nearest, and the most unevenly."""
    wires = [1 << i for i in range(inputs)]
    distance = [value.bit_count() for value in range(1 << inputs)]  # in wires to be added up
    steps: list[Step] = []

    def merit(step: Step) -> tuple[bool, int, int, float]:
        wire = step[0] ^ step[1]
        left = [min(distance[each], distance[each ^ wire] + 1) for each in targets]
        return wire in targets, -sum(left), sum(n * n for n in left), ties.random()

    while any(distance[each] > 1 for each in targets):
        pairs = ((x, y) for x, y in itertools.combinations(wires, 2) if x ^ y not in wires)
        steps.append(max(pairs, key=merit))
        wires.append(steps[-1][0] ^ steps[-1][1])
        distance = [min(n, distance[value ^ wires[-1]] + 1) for value, n in enumerate(distance)]
    return steps


def shortest(inputs: int, targets: Sequence[int], attempts: int = 12) -> list[Step]:
    """The same every time: Python promises the sequence of a seeded random()."""
    return min((attempt(inputs, targets, random.Random(seed)) for seed in range(attempts)), key=len)
