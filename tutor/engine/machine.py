"""The kernel's memory at one point of a run, and the only caller of the kernel.

The kernel is imported where it is first needed: numba is slow to load, and the window opens without it.
"""

from bisect import bisect_right
from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

import numpy as np

from tutor.engine.layout import LOSSES, NOT_FINITE, RUNNING, Layout
from tutor.lesson.fields import Floats
from tutor.lesson.model import Lesson
from tutor.lesson.names import Name


class Settings(NamedTuple):
    rate: float
    momentum: float
    tolerance: float
    loss: int
    batch: int
    seed: int
    shuffle: bool
    skip_within: bool
    frozen_bias: bool
    input_errors: bool


class Stretch(NamedTuple):
    """Consecutive presentations. `log` has a row for each watched address: before them, then after each."""

    start: int
    log: Floats
    errors: Floats
    status: int

    @property
    def length(self) -> int:
        return self.log.shape[1] - 1


class Machine:
    def __init__(self, lesson: Lesson) -> None:
        network, training = lesson.network, lesson.training
        self.lesson = lesson
        self.layout = Layout(network.shape, network.activations)
        self.memory = self.layout.new_memory(network.starting_weights, network.bias_input)
        self.done = 0
        self._settings = Settings(
            training.rate,
            training.momentum,
            training.tolerance,
            LOSSES.index(training.loss),
            training.batch,
            network.seed,
            training.shuffle,
            training.algorithm == "walkthrough",
            network.bias == "frozen",
            lesson.display.input_errors,
        )
        self._edits: dict[int, dict[Name, float]] = {}
        for edit in lesson.edits:
            self._edits.setdefault(edit.presentation - 1, {}).update(edit.weights)
        self._edit_points = sorted(self._edits)
        self._apply_edits()

    def at(self, done: int, memory: Floats) -> "Machine":
        """An independent machine for this lesson, from the memory left by `done` presentations."""
        other = copy(self)
        other.done, other.memory = done, memory.copy()
        return other

    def copy(self) -> "Machine":
        return self.at(self.done, self.memory)

    def edited(self) -> "Machine":
        """A copy as the next presentation finds it, with that presentation's edits made."""
        other = self.copy()
        other._apply_edits()
        return other

    def _apply_edits(self) -> None:
        for name, value in self._edits.get(self.done, {}).items():
            self.memory[self.layout.address(name)] = value

    @property
    def weights(self) -> list[Floats]:
        return [self.layout.view(self.memory, "W", l) for l in range(1, self.lesson.shape.last)]

    def advance(self, most: int, watched: Sequence[int] = ()) -> Stretch:
        """Present up to `most` patterns, stopping short at an edit, at convergence or at an overflow."""
        from tutor.engine import kernel

        self._apply_edits()
        if (upcoming := bisect_right(self._edit_points, self.done)) < len(self._edit_points):
            most = min(most, self._edit_points[upcoming] - self.done)
        data, start = self.lesson.data, self.done
        rows, addresses = data.training_rows, np.array(watched, dtype=np.int64)
        log, errors = np.empty((len(watched), most + 1)), np.empty(most // len(rows) + 1)
        log[:, 0] = self.memory[addresses]
        order = rows.copy() if self._settings.shuffle else rows
        presented, status = kernel.train(
            self.memory, self.layout.plan, self._settings, data.x, data.t, rows, order,
            start, most, errors, addresses, log,
        )  # fmt: skip
        self.done += presented
        # A weight that overflows stays so, which spares the kernel from checking each one.
        if not np.isfinite(self.memory[self.layout.links_start :]).all():
            status = NOT_FINITE
        epochs = self.done // len(rows) - start // len(rows)
        return Stretch(start, log[:, : presented + 1], errors[:epochs], status)

    def run_to(self, done: int) -> int:
        """Present patterns until `done` have been, or the run ends. Returns the kernel's last status."""
        status = RUNNING
        while self.done < done and status == RUNNING:
            status = self.advance(done - self.done).status
        return status

    def recall(self, x: Floats, names: Sequence[Name] | None = None) -> Floats:
        """The outputs, or the named nets and ojs, for each row of scaled inputs. Nothing is learnt."""
        from tutor.engine import kernel

        shape = self.lesson.shape
        if names is None:
            names = [Name("oj", (shape.last, j)) for j in shape.real(shape.last)]
        addresses = np.array([self.layout.address(name) for name in names], dtype=np.int64)
        outputs = np.empty((len(x), len(names)))
        kernel.recall(self.memory.copy(), self.layout.plan, _rows(x, shape.layers[0]), addresses, outputs)
        return outputs

    def errors(self, x: Floats, t: Floats) -> Floats:
        """E for each row of scaled inputs and targets. Nothing is learnt."""
        from tutor.engine import kernel

        layers, errors = self.lesson.shape.layers, np.empty(len(x))
        x, t = _rows(x, layers[0]), _rows(t, layers[-1], len(x))
        kernel.score(self.memory.copy(), self.layout.plan, self._settings, x, t, errors)
        return errors


def _rows(table: Floats, width: int, count: int | None = None) -> Floats:
    """The one array type that the kernel is compiled for. It checks no bounds, so the shape is checked here."""
    rows = np.ascontiguousarray(table, dtype=np.float64).view()
    if rows.shape != (len(rows) if count is None else count, width):
        raise ValueError(f"expected rows of {width} numbers, not an array of shape {rows.shape}")
    rows.flags.writeable = False
    return rows
