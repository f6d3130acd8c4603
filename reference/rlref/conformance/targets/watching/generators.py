"""NumPy's generators, with each sampler that these algorithms need served from a loan.

Any other sampler, and any call outside a watch, gets the generator's own numbers.
"""

from typing import Any

import numpy as np

from rlref.conformance.targets.watching.watch import RUNNING, Stream

MOST_LAPS = 1000


def shape_of(size: Any, *parameters: Any) -> Any:
    if size is not None:
        return size
    return np.broadcast(*parameters).shape or None


class Samplers:
    """The samplers that `Generator` and `RandomState` share."""

    def lent(self, kind: str, dtype: Any = float) -> Stream | None:
        """The stream to serve this call from, if there is one."""
        watch = RUNNING.watch
        if watch is None:
            return None
        # Sums with a float32 draw would round as the clauses do not allow a float64 port to.
        is_coarse = np.dtype(dtype) == np.float32 and not watch.is_float32
        if self is watch.rng:
            watch.read_the_rng = True
            watch.drew_otherwise |= is_coarse or kind != "uniforms"
        stream: Stream = getattr(watch, kind)
        return stream if stream.numbers and not is_coarse else None

    def note_other_method(self) -> None:
        if RUNNING.watch and self is RUNNING.watch.rng:
            RUNNING.watch.drew_otherwise = True

    @property
    def real(self) -> Any:
        return super()

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        if stream := self.lent("uniforms"):
            return low + np.subtract(high, low) * stream.take(shape_of(size, low, high))
        return self.real.uniform(low, high, size)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        if stream := self.lent("normals"):
            return loc + np.multiply(scale, stream.take(shape_of(size, loc, scale)))
        return self.real.normal(loc, scale, size)

    def multivariate_normal(
        self, mean: Any, cov: Any, size: Any = None, *more: Any, **options: Any
    ) -> Any:
        # NumPy would sort the coordinates by variance, and so hand out the values in that order.
        variances = np.diag(cov)
        if np.array_equal(cov, np.diag(variances)) and self.lent("normals"):
            rows = () if size is None else np.ravel(size)
            return self.normal(mean, np.sqrt(variances), (*rows, len(variances)))
        return self.real.multivariate_normal(mean, cov, size, *more, **options)

    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        self.note_other_method()
        if np.all(np.equal(n, 1)) and (stream := self.lent("uniforms")):
            return np.less(stream.take(shape_of(size, n, p)), p).astype(int)
        return self.real.binomial(n, p, size)

    def standard_exponential(self, size: Any = None, *more: Any, **options: Any) -> Any:
        self.note_other_method()
        if not (more or options) and (stream := self.lent("uniforms")):
            return -np.log(stream.take(size))
        return self.real.standard_exponential(size, *more, **options)

    def exponential(self, scale: Any = 1.0, size: Any = None) -> Any:
        if self.lent("uniforms"):
            return scale * self.standard_exponential(shape_of(size, scale))
        return self.real.exponential(scale, size)

    def gumbel(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        """A pair, added to two preferences, picks the larger as one draw would (SOFT-4)."""
        self.note_other_method()
        shape = np.ravel(shape_of(size, loc, scale) or 1)
        if shape[-1] == 2 and (stream := self.lent("uniforms")):
            u = stream.take(shape[:-1])
            return loc + scale * np.stack([np.log(u), np.log1p(-u)], axis=-1)
        return self.real.gumbel(loc, scale, size)

    def choice(self, *arguments: Any, **options: Any) -> Any:
        self.note_other_method()
        return self.real.choice(*arguments, **options)  # given chances, it calls our `random`


def filled(values: Any, dtype: Any, out: Any) -> Any:
    if out is not None:
        out[...] = values
        return out
    return values if np.dtype(dtype) == np.float64 else np.dtype(dtype).type(values)


class PassesForTheOriginal(type):
    """While one of these classes has the original's name, the original's instances are its own."""

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, cls.__bases__[-1])


class LentGenerator(Samplers, np.random.Generator, metaclass=PassesForTheOriginal):
    def random(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
        if stream := self.lent("uniforms", dtype):
            return filled(stream.take(size if out is None else out.shape), dtype, out)
        return super().random(size, dtype, out)

    def standard_normal(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
        if stream := self.lent("normals", dtype):
            return filled(stream.take(size if out is None else out.shape), dtype, out)
        return super().standard_normal(size, dtype, out)

    def spawn(self, n_children: int) -> Any:
        self.note_other_method()
        return super().spawn(n_children)


class LentRandomState(Samplers, np.random.RandomState, metaclass=PassesForTheOriginal):
    """`rand`, `random` and `randn` call these two."""

    def random_sample(self, size: Any = None) -> Any:
        stream = self.lent("uniforms")
        return stream.take(size) if stream else super().random_sample(size)

    def standard_normal(self, size: Any = None) -> Any:
        stream = self.lent("normals")
        return stream.take(size) if stream else super().standard_normal(size)


class LoopingTape(np.random.Generator):
    """What a taped port gets as `rng`: its uniform draws come from the request.

    Being a real generator, it passes through `default_rng(rng)` and Gymnasium's `np_random`.
    """

    elsewhere = np.random.PCG64(0)

    def __init__(self, draws: Any) -> None:
        super().__init__(self.elsewhere)
        self.draws, self.stream = draws, Stream(draws, self.again)

    def again(self) -> float:
        if self.used > MOST_LAPS * len(self.draws):
            raise ValueError(f"it was still drawing after {self.used - 1} draws")
        return float(self.draws[(self.used - 1) % len(self.draws)])

    @property
    def used(self) -> int:
        return self.stream.used

    def random(self, size: Any = None, dtype: Any = None, out: Any = None) -> Any:
        if size is None and dtype is None and out is None:
            return self.stream.next()
        return filled(self.stream.take(size if out is None else out.shape), dtype, out)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        return low + np.subtract(high, low) * self.stream.take(shape_of(size, low, high))
