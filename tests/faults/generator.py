"""A port's own generator, for faults to bend."""

import random


class Generator:
    def __init__(self, seed):
        self.uniform = random.Random(seed).random
        self.last, self.count = 0.5, 0

    def random(self):
        u = self.uniform()
        self.last, self.count = u, self.count + 1
        return u
