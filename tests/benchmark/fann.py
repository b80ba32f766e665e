"""FANN, the C library that the kernel is timed beside: Debian's libfann-dev, in double precision."""

import ctypes
from ctypes import POINTER, c_double, c_float, c_int, c_uint, c_void_p
from ctypes.util import find_library

import numpy as np

LIBRARY = find_library("doublefann")
_INCREMENTAL, _LINEAR_ERROR = 0, 0
# FANN's number for an activation, and the steepness that makes it the same function as ours. It has no
# ReLU or softmax, so it runs the cheapest stand-ins.
_ACTIVATIONS = {
    "sigmoid": (3, 0.5), "bipolar": (5, 0.5), "tanh": (5, 1.0), "linear": (0, 1.0),
    "relu": (0, 1.0), "softmax": (3, 0.5),
}  # fmt: skip
_ERROR_FIELDS = (("errno", c_int), ("log", c_void_p), ("message", c_void_p))


class _Network(ctypes.Structure):
    """The start of struct fann. Its own setter of weights takes quadratic time."""

    _fields_ = (
        *_ERROR_FIELDS, ("settings", c_float * 3), ("kind", c_int), ("layers", c_void_p * 2),
        ("counts", c_uint * 3), ("weights", POINTER(c_double)),
    )  # fmt: skip


class _Patterns(ctypes.Structure):
    """struct fann_train_data"""

    _fields_ = (*_ERROR_FIELDS, ("counts", c_uint * 3), ("x", POINTER(c_void_p)), ("t", POINTER(c_void_p)))


def in_fann_order(tables):
    """FANN lists links by their receiving neuron, with the bias last."""
    return np.concatenate([np.roll(table, -1, axis=0).T.ravel() for table in tables])


def _row_pointers(table):
    return (c_void_p * len(table))(*(row.ctypes.data for row in table))


def train(lesson, timer):
    """Train as the lesson does, for max_epochs. Returns the weights, and what `timer` measured."""
    network, training, data = lesson.network, lesson.training, lesson.data
    fann = ctypes.CDLL(LIBRARY)
    fann.fann_create_standard_array.restype = POINTER(_Network)
    layers = (c_uint * len(network.layers))(*network.layers)
    net = fann.fann_create_standard_array(len(layers), layers)
    fann.fann_set_training_algorithm(net, _INCREMENTAL)
    fann.fann_set_train_error_function(net, _LINEAR_ERROR)
    fann.fann_set_learning_rate(net, c_float(training.rate))
    fann.fann_set_learning_momentum(net, c_float(training.momentum))
    for l, activation in enumerate(network.activations, 1):
        number, steepness = _ACTIVATIONS[activation]
        fann.fann_set_activation_function_layer(net, number, l)
        fann.fann_set_activation_steepness_layer(net, c_double(steepness), l)
    weights = np.ctypeslib.as_array(net.contents.weights, (lesson.shape.weight_count,))
    weights[:] = in_fann_order(network.starting_weights)
    counts = (len(data.x), layers[0], layers[-1])
    patterns = _Patterns(counts=counts, x=_row_pointers(data.x), t=_row_pointers(data.t))
    # One call: the loops over epochs and patterns are both in C. An error below 0 is never reached.
    time = timer(
        lambda: fann.fann_train_on_data(net, ctypes.byref(patterns), training.max_epochs, 0, c_float(-1))
    )
    reached = weights.copy()
    fann.fann_destroy(net)
    return reached, time
