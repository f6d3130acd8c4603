"""The stages of a climb's step size, and of when it stops."""

from rlref.conformance.subjects.shared.numbers import Parameter
from rlref.conformance.subjects.shared.stages import Stage, constant

start_is_a_gain = constant(False)


@start_is_a_gain.choice(
    "ANN-4", "the start's score counts as an improvement, so alpha changes at once"
)
def start_counts_as_a_gain() -> bool:
    return True


@Stage
def step_size(improved: bool, alpha: float, decay: float) -> float:
    return alpha * decay if improved else alpha


@step_size.choice(
    "ANN-4",
    "alpha decays on every iteration, not only on acceptance",
    cost="44% of runs on CartPole reach a score of 500, against 80% (4,000 seeds).",
)
def decay_on_every_iteration(improved: bool, alpha: float, decay: float) -> float:
    return alpha * decay


@step_size.choice("ANN-4", "alpha is fixed, and never decays")
def never_decays(improved: bool, alpha: float, decay: float) -> float:
    return alpha


@step_size.choice("ANN-4", "alpha is divided by decay on a rejection, where the clause leaves it")
def grows_on_rejection(improved: bool, alpha: float, decay: float) -> float:
    return alpha * decay if improved else alpha / (decay or 1)


@step_size.choice("ANN-4", "alpha decays on a rejection, and not on acceptance")
def decays_on_rejection(improved: bool, alpha: float, decay: float) -> float:
    return alpha if improved else alpha * decay


@step_size.choice_of(
    Parameter(1.01, 10, (2,)),
    "ANN-4",
    "alpha is divided by {} on acceptance, and multiplied by it on a rejection",
)
def step_adapts_by(factor: float, improved: bool, alpha: float, decay: float) -> float:
    return alpha / factor if improved else alpha * factor


@step_size.choice_of(
    Parameter(1.001, 10, (2, 1.1)), "ANN-4", "alpha is multiplied by {} on a rejection"
)
def step_grows_by(factor: float, improved: bool, alpha: float, decay: float) -> float:
    return alpha * (decay if improved else factor)


@step_size.bug_of(
    Parameter(0.05, 0.9999, (0.9,)), "ANN-4", "decay is ignored, and {} is always used"
)
def decay_ignored(fixed: float, improved: bool, alpha: float, decay: float) -> float:
    return step_size.default(improved, alpha, fixed)


@step_size.bug("ANN-4", "alpha is divided by decay on acceptance, so it grows; multiply it")
def step_divided_by_decay(improved: bool, alpha: float, decay: float) -> float:
    return alpha / decay if improved else alpha


@Stage
def step_floor(alpha: float, last_alpha: float) -> float:
    return alpha


FLOOR = Parameter(1e-9, 1, (1e-3, 0.01))


@step_floor.choice_of(FLOOR, "ANN-4", "alpha is kept at {} or more whenever it changes")
def least_step(least: float, alpha: float, last_alpha: float) -> float:
    return max(alpha, least)


@step_floor.choice_of(FLOOR, "ANN-4", "alpha stops shrinking at {}")
def step_stops_at(least: float, alpha: float, last_alpha: float) -> float:
    return max(alpha, min(last_alpha, least))


@Stage
def step_ceiling(alpha: float, first_alpha: float) -> float:
    return alpha


@step_ceiling.choice_of(
    Parameter(0.1, 100, (2,)), "ANN-4", "alpha is kept at {} or less whenever it grows"
)
def largest_step(most: float, alpha: float, first_alpha: float) -> float:
    return min(alpha, most)


@step_ceiling.choice("ANN-4", "alpha never grows past its first value")
def step_kept_below_its_first(alpha: float, first_alpha: float) -> float:
    return min(alpha, first_alpha)


@Stage
def schedule(alpha: float, done: int, n_iter: int) -> float:
    """The width of the noise, from α."""
    return alpha


@schedule.choice("ANN-4", "the noise narrows in a straight line to 0 over the run")
def noise_narrows_linearly(alpha: float, done: int, n_iter: int) -> float:
    return alpha * (1 - done / n_iter)


@schedule.choice("ANN-4", "the noise in iteration k is divided by k")
def noise_narrows_harmonically(alpha: float, done: int, n_iter: int) -> float:
    return alpha / (done + 1)


@Stage
def n_iterations(n_iter: int) -> int:
    return n_iter


@n_iterations.bug(
    "ANN-5", "the search runs n_iter - 1 iterations; scoring the start is not one of them"
)
def one_iteration_short(n_iter: int) -> int:
    return n_iter - 1


@n_iterations.bug("ANN-5", "the search runs n_iter + 1 iterations")
def one_iteration_more(n_iter: int) -> int:
    return n_iter + 1


@Stage
def is_solved(best_score: float) -> bool:
    return False


SOLVED = Parameter(1, 1000, (500, 475, 195, 200), is_smooth=False)


@is_solved.choice_of(SOLVED, "ANN-5", "the search stops once it scores {} or more")
def stops_at(enough: float, best_score: float) -> bool:
    return best_score >= enough


@is_solved.choice_of(SOLVED, "ANN-5", "the search stops once it scores more than {}")
def stops_above(enough: float, best_score: float) -> bool:
    return best_score > enough


start_can_solve = constant(True)


@start_can_solve.choice(
    "ANN-5", "the start's score alone never stops the search", is_incidental=True
)
def stops_only_after_an_iteration() -> bool:
    return False


@Stage
def stops_after(rejections: int) -> bool:
    return False


@stops_after.choice_of(
    Parameter(1, 200, (5, 10, 15, 20, 25, 30, 50), is_whole=True),
    "ANN-5",
    "the search stops after {} iterations in a row with no improvement",
)
def patience(most: float, rejections: int) -> bool:
    return rejections >= most
