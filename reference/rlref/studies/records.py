"""What a study found."""

import csv
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Self, TextIO

import numpy as np

from rlref.core.cartpole import TIME_LIMIT
from rlref.core.notation import Array
from rlref.studies.methods import METHODS, SOLVED_AT, Parameters, collapsed, run_rng


@dataclass(frozen=True)
class Rate:
    """A share of runs, with its exact (Clopper–Pearson) 95% interval."""

    estimate: float
    low: float
    high: float

    @classmethod
    def of(cls, hits: Any) -> Self:
        from scipy.special import betaincinv

        k, n = int(hits.sum()), len(hits)
        low = float(betaincinv(k, n - k + 1, 0.025)) if k else 0.0
        high = float(betaincinv(k + 1, n - k, 0.975)) if k < n else 1.0
        return cls(k / n, low, high)

    def __str__(self) -> str:
        digits = 2 if self.high < 0.1 else 1
        estimate, low, high = (f"{100 * v:.{digits}f}" for v in asdict(self).values())
        return f"{estimate}% [{low}, {high}]"


@dataclass(frozen=True, eq=False)
class Study:
    """Many runs of one method. `table` has a column for each figure, with run i at index i."""

    method: str
    parameters: Parameters
    seed: int
    table: dict[str, Array]
    curves: Array  # of the first runs, thinned

    @property
    def runs(self) -> int:
        return len(next(iter(self.table.values())))

    @property
    def episodes(self) -> int:
        """How many episodes one run spends on learning."""
        return METHODS[self.method].episodes(self.parameters)

    @property
    def rates(self) -> dict[str, Rate]:
        if self.method == "corridor":
            return {"collapsed": Rate.of(collapsed(self.table["final_p"]))}
        rates = {"solved": Rate.of(self.table["fresh_mean"] >= SOLVED_AT)}
        if "best_score" in self.table:
            rates["reached_500"] = Rate.of(self.table["best_score"] == TIME_LIMIT)
        return rates

    @property
    def figures(self) -> dict[str, float]:
        table = self.table
        if self.method == "corridor":
            p, total = np.median(table["final_p"]), table["mean_return"].mean()
            return {"median_final_p": float(p), "mean_return": float(total)}
        scores = (name for name in ("fresh_mean", "best_score") if name in table)
        return {f"average_{name}": float(table[name].mean()) for name in scores}

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        about = {"method": self.method, "runs": self.runs, "seed": self.seed}
        rates = {name: asdict(rate) for name, rate in self.rates.items()}
        budget = {"parameters": self.parameters, "episodes": self.episodes}
        return {"format_version": 1, **about, **budget, **rates, **self.figures}

    def replay(self, run: int) -> dict[str, float]:
        """One run's row of the table, worked out again by the plain reference."""
        rng = run_rng(self.seed, run)
        figures = METHODS[self.method].plain(rng, **self.parameters)
        return dict(zip(self.table, map(float, figures), strict=True))

    def rows(self) -> Iterator[list[float]]:
        for first in range(0, self.runs, 10_000):
            part = np.column_stack([c[first : first + 10_000] for c in self.table.values()])
            yield from ([run, *row] for run, row in enumerate(part.tolist(), first))

    def write_csv(self, file: TextIO) -> None:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["run", *self.table])
        writer.writerows(self.rows())


@dataclass(frozen=True, eq=False)
class Comparison:
    """Studies side by side: the corridor's settings, or each method at each budget."""

    studies: dict[str, list[Study]]

    def summary(self) -> dict[str, Any]:
        first = next(iter(self.studies.values()))[0]
        about = {"format_version": 1, "runs": first.runs, "seed": first.seed}
        if first.method == "corridor":
            return about | {
                "settings": {k: study.summary() for k, (study,) in self.studies.items()}
            }
        solved = {
            name: [{"episodes": study.episodes, **asdict(study.rates["solved"])} for study in group]
            for name, group in self.studies.items()
        }
        return about | {"solved": solved}

    def write_csv(self, file: TextIO) -> None:
        studies = [(name, study) for name, group in self.studies.items() for study in group]
        columns = min((list(study.table) for _, study in studies), key=len)
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["name", "episodes", "run", *columns])
        for name, study in studies:
            writer.writerows(
                [name, study.episodes, *row[: 1 + len(columns)]] for row in study.rows()
            )
