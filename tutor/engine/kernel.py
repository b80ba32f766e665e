"""Backpropagation, compiled. Every number in the tutor comes from here."""

import math
from typing import Any

import numba
import numpy as np

from tutor.engine.layout import (
    ACTIVATION,
    BIAS,
    BIPOLAR,
    CONVERGE,
    CONVERGED,
    CROSS_ENTROPY,
    DW,
    EPOCH_SUM,
    HALF_SQUARED,
    NET,
    NEURONS,
    NOT_FINITE,
    OJ,
    PATTERN,
    RELU,
    RUNNING,
    SIGM,
    SIGMOID,
    SOFTMAX,
    SQUARED,
    TANH,
    WITHIN,
    E,
    G,
    W,
)

jit: Any = numba.njit(cache=True, nogil=True, error_model="numpy")


@jit
def activate(kind, net):
    if kind == SIGMOID:
        return 1 / (1 + math.exp(-net))
    if kind == BIPOLAR:
        return 2 / (1 + math.exp(-net)) - 1
    if kind == TANH:
        return math.tanh(net)
    return max(net, 0.0) if kind == RELU else net


@jit
def slope(kind, oj):
    if kind in (SIGMOID, SOFTMAX):
        return oj * (1 - oj)
    if kind == BIPOLAR:
        return (1 - oj * oj) / 2
    if kind == TANH:
        return 1 - oj * oj
    return 0.0 if kind == RELU and oj <= 0 else 1.0


@jit
def forward(m, plan, inputs):
    finite = True
    for i in range(len(inputs)):
        m[plan[0, NET] + plan[0, BIAS] + i] = m[plan[0, OJ] + plan[0, BIAS] + i] = inputs[i]
        finite &= math.isfinite(inputs[i])
    for l in range(1, len(plan)):
        n = plan[l, NEURONS] - plan[l, BIAS]
        net, oj = plan[l, NET] + plan[l, BIAS], plan[l, OJ] + plan[l, BIAS]
        for j in range(n):
            total = 0.0
            for i in range(plan[l - 1, NEURONS]):
                total += m[plan[l - 1, OJ] + i] * m[plan[l - 1, W] + i * n + j]
            m[net + j] = total
            m[oj + j] = activate(plan[l, ACTIVATION], total)
            finite &= math.isfinite(total)
        if plan[l, ACTIVATION] == SOFTMAX:
            top, total = m[net : net + n].max(), 0.0
            for j in range(n):
                m[oj + j] = math.exp(m[net + j] - top)
                total += m[oj + j]
            for j in range(n):
                m[oj + j] /= total
    return finite


@jit
def check(m, plan, targets, loss, tolerance):
    error, within = 0.0, True
    for j in range(len(targets)):
        target, oj = targets[j], m[plan[-1, OJ] + j]
        within &= abs(target - oj) <= tolerance
        if loss != CROSS_ENTROPY:
            error += (target - oj) ** 2
            continue
        if target != 0:
            error -= target * math.log(oj)
        if target != 1 and plan[-1, ACTIVATION] == SIGMOID:
            error -= (1 - target) * math.log(1 - oj)
    m[E] = error / 2 if loss == HALF_SQUARED else error
    return within


@jit
def backward(m, plan, targets, loss, input_errors):
    finite = True
    for j in range(len(targets)):
        oj = m[plan[-1, OJ] + j]
        sigm = (targets[j] - oj) * (1.0 if loss == CROSS_ENTROPY else slope(plan[-1, ACTIVATION], oj))
        m[plan[-1, SIGM] + j] = 2 * sigm if loss == SQUARED else sigm
    for l in range(len(plan) - 2, -1 if input_errors else 0, -1):
        n = plan[l + 1, NEURONS] - plan[l + 1, BIAS]
        for j in range(plan[l, BIAS], plan[l, NEURONS]):
            total = 0.0
            for k in range(n):
                total += m[plan[l + 1, SIGM] + plan[l + 1, BIAS] + k] * m[plan[l, W] + j * n + k]
            m[plan[l, SIGM] + j] = slope(plan[max(l, 1), ACTIVATION], m[plan[l, OJ] + j]) * total
            finite &= math.isfinite(m[plan[l, SIGM] + j])
    return finite


@jit
def correct(m, plan, settings, size, closes):
    for l in range(len(plan) - 1):
        n = plan[l + 1, NEURONS] - plan[l + 1, BIAS]
        for i in range(1 if settings.frozen_bias else 0, plan[l, NEURONS]):
            for j in range(n):
                link = i * n + j
                sigm, oj = m[plan[l + 1, SIGM] + plan[l + 1, BIAS] + j], m[plan[l, OJ] + i]
                change = settings.rate * sigm * oj
                if settings.batch > 1:
                    m[plan[l, G] + link] = (m[plan[l, G] + link] if size > 1 else 0.0) + sigm * oj
                    change = settings.rate * (m[plan[l, G] + link] / size)
                if closes:
                    m[plan[l, DW] + link] = change + settings.momentum * m[plan[l, DW] + link]
                    m[plan[l, W] + link] += m[plan[l, DW] + link]


@jit
def shuffle(order, rows, seed, epoch):
    order[:] = rows
    state = np.uint64(seed) * np.uint64(0xD1342543DE82EF95) + np.uint64(epoch) * np.uint64(0xDA942042E4DD58B5)
    for last in range(len(order) - 1, 0, -1):
        state += np.uint64(0x9E3779B97F4A7C15)
        bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        other = (bits ^ (bits >> np.uint64(31))) % np.uint64(last + 1)
        order[last], order[other] = order[other], order[last]


@jit
def train(m, plan, settings, x, t, rows, order, done, count, errors, watched, log):
    """Present `count` patterns after the first `done`. Returns how many were presented, and why no more."""
    epoch, place = divmod(done, len(rows))
    first_epoch = epoch
    for presented in range(1, count + 1):
        if place == 0:
            m[CONVERGE], m[EPOCH_SUM] = 1.0, 0.0
        if settings.shuffle and (place == 0 or presented == 1):
            shuffle(order, rows, settings.seed, epoch)
        pattern = order[place]
        finite = forward(m, plan, x[pattern])
        within = check(m, plan, t[pattern], settings.loss, settings.tolerance)
        m[PATTERN], m[WITHIN] = pattern, within
        m[EPOCH_SUM] += m[E]
        if not within:
            m[CONVERGE] = 0.0
        if not (within and settings.skip_within):
            finite &= backward(m, plan, t[pattern], settings.loss, settings.input_errors)
            size = place % settings.batch + 1
            correct(m, plan, settings, size, size == settings.batch or place + 1 == len(rows))
        for k in range(len(watched)):
            log[k, presented] = m[watched[k]]
        if not (finite and math.isfinite(m[E])):
            return presented, NOT_FINITE
        place += 1
        if place == len(rows):
            errors[epoch - first_epoch] = m[EPOCH_SUM] / len(rows)
            if m[CONVERGE]:
                return presented, CONVERGED
            epoch, place = epoch + 1, 0
    return count, RUNNING


@jit
def recall(m, plan, x, watched, outputs):
    for row in range(len(x)):
        forward(m, plan, x[row])
        for k in range(len(watched)):
            outputs[row, k] = m[watched[k]]


@jit
def score(m, plan, settings, x, t, errors):
    for row in range(len(x)):
        forward(m, plan, x[row])
        check(m, plan, t[row], settings.loss, settings.tolerance)
        errors[row] = m[E]
