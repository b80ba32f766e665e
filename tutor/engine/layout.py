"""Where each value lives in the kernel's memory: one flat array, so a checkpoint is one copy."""

from collections.abc import Sequence

import numpy as np

from tutor.lesson.fields import Floats
from tutor.lesson.names import LINK_KINDS, NEURON_KINDS, Name, Shape

# The first cells of memory.
E, EPOCH_SUM, CONVERGE, WITHIN, PATTERN, HEADER = range(6)
# Columns of the plan, which has a row for each layer.
NET, OJ, SIGM, G, DW, W, NEURONS, BIAS, ACTIVATION = range(9)
SIGMOID, BIPOLAR, TANH, RELU, LINEAR, SOFTMAX = range(6)
ACTIVATIONS = ("sigmoid", "bipolar", "tanh", "relu", "linear", "softmax")
HALF_SQUARED, SQUARED, CROSS_ENTROPY = range(3)
LOSSES = ("half_squared", "squared", "cross_entropy")
# Why the kernel returned.
RUNNING, CONVERGED, NOT_FINITE = range(3)

_COLUMNS = {"net": NET, "oj": OJ, "sigm": SIGM, "G": G, "DW": DW, "W": W}


class Layout:
    def __init__(self, shape: Shape, activations: Sequence[str]) -> None:
        self.shape = shape
        self.plan = np.zeros((shape.last, 9), dtype=np.int64)
        self.plan[1:, ACTIVATION] = [ACTIVATIONS.index(activation) for activation in activations]
        self.size = HEADER
        for l in range(1, shape.last + 1):
            self.plan[l - 1, [NEURONS, BIAS]] = len(shape.neurons(l)), shape.has_bias(l)
            for kind in NEURON_KINDS:
                self._reserve(kind, l, len(shape.neurons(l)))
        self.links_start = self.size
        for kind in LINK_KINDS:
            for l, (rows, columns) in enumerate(shape.tables, 1):
                self._reserve(kind, l, rows * columns)

    def _reserve(self, kind: str, l: int, cells: int) -> None:
        self.plan[l - 1, _COLUMNS[kind]] = self.size
        self.size += cells

    def new_memory(self, weights: Sequence[Floats], bias_input: float) -> Floats:
        """Memory before the first presentation. What has not been worked out yet is NaN."""
        memory = np.zeros(self.size)
        memory[E] = memory[HEADER : self.links_start] = np.nan
        for l, table in enumerate(weights, 1):
            self.view(memory, "W", l)[:] = table
            if self.shape.biased:
                self.view(memory, "net", l)[0] = self.view(memory, "oj", l)[0] = bias_input
        return memory

    def view(self, memory: Floats, kind: str, l: int) -> Floats:
        """A layer's values of one kind: one for each neuron, bias included, or a table of its links."""
        start = self.plan[l - 1, _COLUMNS[kind]]
        if kind in NEURON_KINDS:
            return memory[start : start + len(self.shape.neurons(l))]
        rows, columns = self.shape.tables[l - 1]
        return memory[start : start + rows * columns].reshape(rows, columns)

    def address(self, name: Name) -> int:
        if name.kind == "E":
            return E
        start = int(self.plan[name.at[0] - 1, _COLUMNS[name.kind]])
        if name.kind in NEURON_KINDS:
            return start + name.at[1] - 1
        table, row, column = self.shape.cell(name)
        return start + row * self.shape.layers[table + 1] + column
