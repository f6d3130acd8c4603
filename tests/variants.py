"""Correct ports that differ from the reference in the ways that the clauses permit."""

import math
from fractions import Fraction
from types import SimpleNamespace

from tests.faults import CORE, Copy, source


def maths_library(way):
    """Every inexact result one ulp off: up, down, or either way by its last bits."""

    def nudged(function):
        def call(x):
            y = function(x)
            toward = way or (1 if hash(y) % 3 else -1)
            return y if x in (0, 1) or y == 0 else math.nextafter(y, toward * math.inf)

        return call

    inexact = {name: nudged(getattr(math, name)) for name in ("sin", "cos", "exp", "log")}
    return SimpleNamespace(**vars(math) | inexact)


def fma(a, b, c):
    return float(Fraction(a) * Fraction(b) + Fraction(c))


OTHER_LIBRARY = [
    (name, "import math\n", "math = library\n")
    for name in CORE
    if "import math\n" in source(f"rlref.core.{name}")
]
OTHER_FORMS = [
    ("corridor_value", "-2 * (2 - p) / (p * q)", "-4 / p - 2 / q"),
    ("corridor_value", "2 - math.sqrt(2)", "2 / (2 + math.sqrt(2))"),
    ("softmax", "e_right / (e_left + e_right)", "0.5 + 0.5 * math.tanh((theta[1] - theta[0]) / 2)"),
    ("softmax", "e_a[LEFT] - (1 - p)", "p - e_a[RIGHT]"),
    *(
        (learner, "w += alpha_w * advantage", "w = (1 - alpha_w) * w + alpha_w * returns[t]")
        for learner in ("reinforce_on_corridor", "reinforce_on_cartpole")
    ),
    (
        "reinforce_on_corridor",
        "log(p_right / (1 - p_right))",
        "log(p_right) - math.log1p(-p_right)",
    ),
    ("reinforce_on_cartpole", "discount *= gamma", "discount = discount * gamma / 3 * 3"),
    ("cartpole", "-START_RANGE + 2 * START_RANGE * rng.random()", "(rng.random() - 0.5) / 10"),
    (
        "cartpole",
        "    # Explicit Euler",
        """    push = force + 0.05 * sin * theta_dot**2
    x_acc = (4 * push - 2.94 * sin * cos) / (4.1 + 0.3 * sin * sin)
    theta_acc = (64.68 * sin - 6 * cos * push) / (4.1 + 0.3 * sin * sin)
    #""",
    ),
    ("policy", "in range(len(observation)):", "in reversed(range(len(observation))):"),
    ("annealing", "(rng.random() - 0.5) * alpha", "rng.random() * alpha - alpha / 2"),
    ("cross_entropy", "math.log(1 - rng.random())", "math.log1p(-rng.random())"),
    ("cross_entropy", "squares / len(elites)", "((elites**2).mean(0) - mean**2).clip(0)"),
]
LOG_SUM_EXP = (
    "softmax",
    "e_right / (e_left + e_right)",
    "math.exp(theta[1] - np.logaddexp(*theta))",
)
FUSED = [
    ("cartpole", f"{name} + TAU * {rate},", f"fma(TAU, {rate}, {name}),")
    for name, rate in [("x", "x_dot"), ("x_dot", "x_acc"), ("theta_dot", "theta_acc")]
]
PYTHON_VARIANTS = {
    "maths one ulp up": (OTHER_LIBRARY, 1),
    "maths one ulp down, with fused steps": (OTHER_LIBRARY + FUSED, -1),
    "maths one ulp either way, with log-sum-exp": ([*OTHER_LIBRARY, LOG_SUM_EXP], 0),
    "other algebraic forms": (OTHER_FORMS, 0),
}
FLOAT32_STATE = [
    (
        "cartpole",
        "math.sin(theta), math.cos(theta)",
        "np.float32([math.sin(theta), math.cos(theta)])",
    ),
    (
        "cartpole",
        "= state\n    force",
        "= np.float32(state)\n    force",
    ),
    (
        "cartpole",
        "-START_RANGE + 2 * START_RANGE * rng.random()",
        "to_float32(rng.random() / 10 - 0.05)",
    ),
    ("generator", "self.uniform()", "int(self.uniform() * 2**15) / 2**15"),
]


def copy_of(name):
    edits, way = PYTHON_VARIANTS[name]
    return Copy(edits, library=maths_library(way), fma=fma)
