"""A sweep on one core and on two."""

from collections.abc import Iterator
from functools import partial

from benchmark.figures import Figure, seconds

from tutor.engine.sweep import Sweep
from tutor.lesson.file import load


def measure() -> Iterator[Figure]:
    tenths = [count / 10 for count in range(11)]
    sweep = Sweep.of(load("xor"), tenths[1:], tenths[:-1], seeds=10)
    Sweep.of(sweep.lesson).run()
    rounds = [[seconds(partial(sweep.run, cores=cores)) for cores in (1, 2)] for _ in range(7)]
    one, two = map(min, zip(*rounds, strict=True))
    yield Figure("A 10×10 sweep of xor with 10 seeds, on two cores", two, "s")
    yield Figure("Its speed on two cores over one", one / two, "×", at_least=1.7)
