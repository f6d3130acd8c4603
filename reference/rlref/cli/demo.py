"""`rlref demo`: one run of each algorithm in the plain reference."""

from collections.abc import Iterable
from typing import Annotated

import numpy as np
from typer import Option, Typer

import rlref
from rlref.cli.demo_corridor import corridor
from rlref.cli.parsing import Command, Group
from rlref.cli.terminal import progress_bar, show
from rlref.core.annealing import Iteration
from rlref.core.cartpole import CartPole
from rlref.core.notation import LEFT, RIGHT, Array
from rlref.core.policy import policy_scorer
from rlref.studies.methods import ENV, FRESH_EPISODES, METHODS, SOLVED_AT

app = Typer(cls=Group, help="Watch one run of an algorithm.", rich_markup_mode=None)
app.command(cls=Command)(corridor)

Seed = Annotated[int, Option(min=0, help="Decides the whole run.")]
SEARCH = METHODS["annealing"].defaults


def verify(method: str, theta: Array, rng: np.random.Generator, options: str = "") -> None:
    scores = [rlref.evaluate_policy(ENV, theta, 1, rng) for _ in range(FRESH_EPISODES)]
    mean, spent = np.mean(scores), METHODS[method].episodes(METHODS[method].defaults)
    show(f"\ntheta = ({', '.join(f'{weight:.4f}' for weight in theta)}), after {spent:,} episodes")
    show(f"On {FRESH_EPISODES} fresh episodes: {mean:.1f} +/- {np.std(scores):.1f}")
    show(f"This run {'solves' if mean >= SOLVED_AT else 'does not solve'} {ENV}, which takes a")
    show(f"mean of {SOLVED_AT}. For the share of runs that do: rlref study {method}{options}")


def log(search: Iterable[Iteration]) -> Array:
    for i, step in enumerate(search):
        scores = f"Score: {step.score:5.1f} | Best: {step.best_score:5.1f}"
        show(f"Iter {i:3d} | {scores} | Alpha: {step.alpha:.4f}" + " | accepted" * step.accepted)
    return step.best_theta


@app.command(cls=Command)
def annealing(seed: Seed = 0) -> None:
    """The annealed search on CartPole."""
    rng = np.random.default_rng(seed)
    score = policy_scorer(CartPole(), rng, SEARCH["n_eval_episodes"])
    verify("annealing", log(rlref.annealed_search(score, 4, rng=rng)), rng)


@app.command(cls=Command)
def metropolis(seed: Seed = 0) -> None:
    """Simulated annealing with Metropolis acceptance on CartPole."""
    rng = np.random.default_rng(seed)
    score = policy_scorer(CartPole(), rng, SEARCH["n_eval_episodes"])
    theta = log(rlref.metropolis_search(score, 4, rng=rng))
    verify("annealing", theta, rng, " --temperature 10")


@app.command(cls=Command)
def cem(seed: Seed = 0) -> None:
    """The cross-entropy method on CartPole."""
    rng = np.random.default_rng(seed)
    score = policy_scorer(CartPole(), rng, 1)
    for i, generation in enumerate(rlref.cross_entropy_search(score, 4, rng=rng)):
        if i:
            scores = f"Mean: {generation.scores.mean():5.1f} | Best: {generation.scores.max():.0f}"
            show(f"Iter {i:3d} | {scores} | Deviation: {generation.deviation.mean():.4f}")
    verify("cem", generation.mean, rng)


@app.command(cls=Command)
def reinforce(seed: Seed = 0) -> None:
    """REINFORCE on CartPole."""
    rng, window = np.random.default_rng(seed), 250
    with progress_bar("learning"):
        totals, theta = rlref.reinforce_cartpole(rng=rng)
    for first in range(0, len(totals), window):
        mean = totals[first : first + window].mean()
        show(f"Episodes {first + 1:4d}-{first + window:<4d} | Mean: {mean:5.1f}")
    verify("reinforce", theta[RIGHT] - theta[LEFT], rng)
