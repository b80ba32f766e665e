"""How well a network does on its lesson's patterns. Every output and error here is the kernel's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tutor.engine.machine import Machine
from tutor.lesson.classes import NO_CLASS, UNDECIDED, Indices, bits, decode, labels
from tutor.lesson.fields import Floats
from tutor.lesson.model import Lesson

GoingOn = Callable[[], bool]
"""Long work asks this now and then, and gives up with `CalledOff` once it is false."""
_PRODUCTS_AT_ONCE = 10_000_000


class CalledOff(Exception):
    pass


def always() -> bool:
    return True


def carry_on(going_on: GoingOn) -> None:
    if not going_on():
        raise CalledOff


def in_parts(machine: Machine, count: int, work: Callable[[slice], Floats], going_on: GoingOn) -> Floats:
    """`work` on `count` rows, a few milliseconds' worth at a time."""
    size, parts = max(1, _PRODUCTS_AT_ONCE // machine.lesson.shape.weight_count), []
    for start in range(0, count, size):
        carry_on(going_on)
        parts.append(work(slice(start, start + size)))
    return np.concatenate(parts)


def outputs_for(machine: Machine, x: Floats, going_on: GoingOn = always) -> Floats:
    return in_parts(machine, len(x), lambda part: machine.recall(x[part]), going_on)


def mean_error(machine: Machine, x: Floats, t: Floats, going_on: GoingOn = always) -> float:
    errors = in_parts(machine, len(x), lambda part: machine.errors(x[part], t[part]), going_on)
    with np.errstate(all="ignore"):
        return float(errors.mean())


def spread(count: int, most: int) -> Indices:
    """At most `most` of `count` places, evenly spaced, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def sample(rows: Indices, most: int) -> Indices:
    """At most `most` rows, always the same ones. Evenly spaced ones could all be of one class."""
    if len(rows) <= most:
        return rows
    return rows[np.sort(np.random.PCG64(0).random_raw(len(rows)).argpartition(most)[:most])]


class Score(NamedTuple):
    """`right` counts the rows given their own class, and is None where there are no classes."""

    rows: int
    error: float
    within: int
    right: int | None


@dataclass(frozen=True, eq=False)
class Results:
    """Arrays have an entry for each pattern. `outputs` are the network's own, before scaling is undone."""

    outputs: Floats
    within: NDArray[np.bool_]
    wanted: Indices
    answers: Indices
    training: Score
    test: Score | None


class Examiner:
    """Puts networks to a lesson's patterns. What depends on the patterns alone is worked out once."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.data = lesson, lesson.data
        self.classes = labels(self.data)
        low, high = self.data.t.min(), self.data.t.max()
        self.has_bits = bool(
            self.data.target_scaling.low is None
            and max(abs(low), abs(high)) <= 1
            and ((self.data.t == low) | (self.data.t == high)).all()
            and UNDECIDED not in bits(np.array([low, high]), lesson.training)
        )
        """Whether the targets are bits, so that reading the outputs as bits means something."""
        self.wanted = self.classify(self.data.t)

    def classify(self, outputs: Floats) -> Indices:
        return decode(self.data, outputs) if self.classes else np.full(len(outputs), NO_CLASS)

    def results(self, machine: Machine, going_on: GoingOn = always) -> Results:
        data = self.data
        outputs = outputs_for(machine, data.x, going_on)
        errors = in_parts(machine, len(data.x), lambda at: machine.errors(data.x[at], data.t[at]), going_on)
        answers = self.classify(outputs)
        right = (answers == self.wanted) & (answers != NO_CLASS)

        def score(rows: Indices) -> Score:
            named = int(right[rows].sum()) if self.classes else None
            return Score(len(rows), float(errors[rows].mean()), int(within[rows].sum()), named)

        with np.errstate(all="ignore"):
            within = abs(data.t - outputs).max(axis=1) <= machine.lesson.training.tolerance
            test = score(data.held_out) if len(data.held_out) else None
            return Results(outputs, within, self.wanted, answers, score(data.training_rows), test)

    def confusion(self, results: Results, rows: Indices) -> Indices:
        """Counts with a row for each true class and a column for each answer, then one for no class."""
        side = len(self.classes) + 1  # NO_CLASS is −1, which wraps round to the last place
        cells = results.wanted[rows] % side * side + results.answers[rows] % side
        return np.bincount(cells, minlength=side * side).reshape(side, side)[:-1]
