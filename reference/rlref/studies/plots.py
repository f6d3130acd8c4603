"""Pictures of studies. Each returns a Matplotlib figure."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, PercentFormatter

from rlref.core.cartpole import CartPole
from rlref.core.corridor_value import epsilon_greedy_values, exact_value, optimal_policy
from rlref.core.policy import policy_scorer
from rlref.public.searches import metropolis_search
from rlref.studies.chunks import bin_starts
from rlref.studies.methods import SOLVED_AT, run_rng
from rlref.studies.records import Comparison, Study

EPSILON, LONGEST_TRACE = 0.1, 200
CURVES = {
    "corridor": ("episode", "return"),
    "annealing": ("iteration", "best score"),
    "cem": ("iteration", "mean score of the elites"),
    "reinforce": ("episode", "total reward"),
}


def panels(n: int) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(5.6 * n + 1.6 * (n == 1), 4.2), layout="constrained", dpi=110)
    for i in range(n):
        axes = figure.add_subplot(1, n, i + 1)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    return figure, figure.axes


def draw_value(axes: Axes) -> None:
    grid, (best_p, best) = np.linspace(0.035, 0.975, 400), optimal_policy()
    axes.plot(grid, [exact_value(p) for p in grid], color="0.2")
    mostly_right, mostly_left = epsilon_greedy_values(EPSILON)
    for text, p, value, offset, side in (
        (f"p* = {best_p:.3f}: {best:.2f}", best_p, best, (0, 9), "center"),
        (f"ε-greedy right: {mostly_right:.1f}", 1 - EPSILON / 2, mostly_right, (-9, -4), "right"),
        (f"ε-greedy left: {mostly_left:.1f}", EPSILON / 2, mostly_left, (9, -4), "left"),
    ):
        axes.plot(p, value, "o", color="black")
        axes.annotate(text, (p, value), offset, textcoords="offset points", ha=side)
    axes.set(xlabel="p, the chance of going right", ylabel="value", xlim=(0, 1), ylim=(-100, 0))
    axes.set_title("The exact value")


def draw_curve(axes: Axes, study: Study, label: str) -> None:
    searching = study.method == "annealing"  # its curve begins with the start, at iteration 0
    steps = bin_starts(next(iter(study.parameters.values())) + searching) + (not searching)
    low, middle, high = np.percentile(study.curves, [10, 50, 90], axis=0)
    (line,) = axes.plot(steps, middle, label=label)
    axes.fill_between(steps, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
    axes.set(xlabel=CURVES[study.method][0], ylabel=CURVES[study.method][1])
    axes.set_title(f"Median and 10% to 90% of {len(study.curves):,} runs")
    axes.legend(loc="center right")


def draw_trace(axes: Axes, study: Study) -> None:
    """Run 0 in the plain reference, which scores every candidate in full."""
    parameters, rng = dict(study.parameters), run_rng(study.seed, 0)
    parameters["n_iter"] = min(parameters["n_iter"], LONGEST_TRACE)
    score = policy_scorer(CartPole(), rng, parameters.pop("n_eval_episodes"))
    trace = list(metropolis_search(score, 4, **parameters, rng=rng))
    steps = np.arange(len(trace))
    scores, accepted = np.array([it.score for it in trace]), np.array([it.accepted for it in trace])
    axes.step(steps, [it.best_score for it in trace], where="post", label="best score")
    axes.plot(steps[~accepted], scores[~accepted], ".", color="0.6", label="rejected")
    axes.plot(steps[accepted], scores[accepted], "o", color="C1", label="accepted")
    axes.set(xlabel="iteration", ylabel="score", title="The trace of run 0")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=3, frameon=False)


def draw_outcomes(axes: Axes, study: Study) -> None:
    axes.hist(study.table["fresh_mean"], np.arange(0, 501, 12.5).tolist())
    axes.axvline(SOLVED_AT, color="black", linestyle=":", label=f"solved at {SOLVED_AT}")
    axes.set(xlabel="mean of 100 fresh episodes", ylabel="runs", title="What each run returned")
    axes.legend(loc="upper left")


def plot_corridor(studies: dict[str, Study]) -> Figure:
    figure, (left, right) = panels(2)
    draw_value(left)
    for name, study in studies.items():
        draw_curve(right, study, f"{name}collapsed {study.rates['collapsed']}")
    right.axhline(optimal_policy()[1], color="black", linestyle=":")
    right.set_yscale("symlog", linthresh=1)
    right.set_ylim(1.3 * min(study.curves.min() for study in studies.values()), -4)
    right.yaxis.set_major_formatter("{x:g}")
    return figure


def plot_comparison(comparison: Comparison) -> Figure:
    figure, (axes,) = panels(1)
    for name, group in comparison.studies.items():
        episodes, rates = [study.episodes for study in group], [s.rates["solved"] for s in group]
        (line,) = axes.plot(episodes, [rate.estimate for rate in rates], "o-", label=name)
        band = [rate.low for rate in rates], [rate.high for rate in rates]
        axes.fill_between(episodes, *band, color=line.get_color(), alpha=0.15, linewidth=0)
    axes.set(xscale="log", xlabel="episodes spent", ylabel="runs solved", ylim=(-0.02, 1.02))
    axes.set_xticks(episodes, [f"{n:,}" for n in episodes])
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_title(f"CartPole-v1: {group[0].runs:,} runs at each point, with 95% intervals")
    axes.legend(loc="lower right")
    return figure


def plot(found: Study | Comparison) -> Figure:
    if isinstance(found, Comparison):
        firsts = {f"{name}: ": group[0] for name, group in found.studies.items()}
        is_corridor = next(iter(firsts.values())).method == "corridor"
        return plot_corridor(firsts) if is_corridor else plot_comparison(found)
    if found.method == "corridor":
        return plot_corridor({"": found})
    figure, (left, right) = panels(2)
    draw_curve(left, found, f"solved {found.rates['solved']}")
    left.legend(loc="lower right")
    (draw_trace if found.method == "annealing" else draw_outcomes)(right, found)
    return figure
