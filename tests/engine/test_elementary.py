"""The kernel's own exp, tanh and log, through one-neuron networks, against 60-digit decimals."""

import math
from decimal import Decimal, localcontext

import numpy as np
import pytest

from tutor.engine.machine import Machine
from tutor.lesson.model import Lesson

DRAW = np.random.default_rng(1)
NETS = np.concatenate([DRAW.uniform(-reach, reach, 400) for reach in (1e-12, 1e-3, 0.5, 1.5, 5, 40, 700)])


def machine(activation, weights=((1,),), **training):
    layers = [1, len(weights[0])]
    network = {"layers": layers, "activations": [activation], "bias": "none", "weights": [weights]}
    data = {"inputs": [[0]], "targets": [[0] * layers[1]]}
    return Machine(Lesson.of({"network": network, "training": training, "data": data}))


def outputs(activation, nets):
    return machine(activation).recall(np.array(nets)[:, None])[:, 0]


def worst_ulps(found, exact, arguments):
    with localcontext(prec=60):
        pairs = zip(map(Decimal, found), (exact(Decimal(x)) for x in arguments), strict=True)
        return max(abs(got - wanted) / Decimal(math.ulp(float(wanted))) for got, wanted in pairs)


def test_sigmoid():
    assert worst_ulps(outputs("sigmoid", NETS), lambda x: 1 / (1 + (-x).exp()), NETS) < 3


def test_tanh_also_near_zero():
    found = outputs("tanh", NETS)
    assert worst_ulps(found, lambda x: 1 - 2 / ((2 * x).exp() + 1), NETS) < 2
    assert (outputs("tanh", -NETS) == -found).all()
    assert outputs("tanh", [1e-300, 0]).tolist() == [1e-300, 0]


def test_exp_through_softmax():
    nets = DRAW.uniform(-700, -40, 1000)  # the sum is then exactly 1
    found = machine("softmax", [[1, 0]], loss="cross_entropy").recall(nets[:, None])[:, 0]
    assert worst_ulps(found, Decimal.exp, nets) < 2


def test_log_through_cross_entropy():
    errors = machine("sigmoid", loss="cross_entropy").errors(NETS[:, None], np.ones((len(NETS), 1)))
    assert worst_ulps(-errors, Decimal.ln, outputs("sigmoid", NETS)) < 1


@pytest.mark.parametrize(
    ("activation", "low", "middle"), [("sigmoid", 0, 0.5), ("bipolar", -1, 0), ("tanh", -1, 0)]
)
def test_the_limits_are_reached_and_never_passed(activation, low, middle):
    far = [710, 1e5, 1e308, np.inf]
    assert outputs(activation, [*np.negative(far), 0, *far]).tolist() == [low] * 4 + [middle] + [1] * 4
    found = outputs(activation, np.linspace(-720, 720, 200_001))
    assert (found.min(), found.max()) == (low, 1)
    assert np.isnan(outputs(activation, [np.nan])[0])
