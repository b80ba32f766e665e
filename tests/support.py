"""Helpers that tests of several areas share."""

import math
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tutor.lesson.model import Lesson

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the shared material is absent")


def needs_program(name):
    """Skip without the program, except in CI, which installs them all."""
    absent = not shutil.which(name) and not os.environ.get("TUTOR_REQUIRE_TOOLS")
    return pytest.mark.skipif(absent, reason=f"{name} is not installed")


def calculator(line):
    """What Python makes of a line of numbers."""
    return eval(
        line,
        {"__builtins__": {}, "exp": math.exp, "log": math.log, "tanh": math.tanh, "max": max, "abs": abs},
    )


def random_lesson(seed, **changes):
    """A small lesson; over many seeds, every option occurs."""
    draw = random.Random(seed)
    layers = [draw.randint(1, 4) for _ in range(draw.randint(2, 4))]
    activations = draw.choices(["sigmoid", "sigmoid", "bipolar", "tanh", "relu", "linear"], k=len(layers) - 1)
    loss = draw.choice(["half_squared", "half_squared", "squared", "cross_entropy"])
    if loss == "cross_entropy":
        activations[-1] = draw.choice(["sigmoid", "softmax"]) if layers[-1] > 1 else "sigmoid"
    rows = range(draw.randint(1, 5))
    targets = [[round(draw.random(), 2) for _ in range(layers[-1])] for _ in rows]
    if activations[-1] == "softmax":
        targets = [[float(at == row.index(max(row))) for at in range(len(row))] for row in targets]
    algorithm = draw.choice(["converge", "converge", "walkthrough"])
    content = {
        "network": {
            "layers": layers,
            "activations": activations,
            "bias": draw.choice(["trained", "trained", "frozen", "none"]),
            "bias_input": draw.choice([1, 1, -1]),
            "seed": seed,
        },
        "training": {
            "algorithm": algorithm,
            "rate": draw.choice([0.05, 0.1, 0.3]),
            "momentum": draw.choice([0, 0.5, 0.7]),
            "tolerance": draw.choice([0, 0.01, 0.2]),
            "loss": loss,
            "batch": 1 if algorithm == "walkthrough" else draw.choice([1, 1, 2, 3]),
            "shuffle": draw.random() < 0.4,
            "max_epochs": 12,
        },
        "data": {
            "inputs": [[round(draw.uniform(-1, 1), 2) for _ in range(layers[0])] for _ in rows],
            "targets": targets,
            "scale": draw.random() < 0.2,
        },
        "display": {
            "input_errors": draw.random() < 0.3,
            "error_sign": draw.choice(["target-output", "output-target"]),
        },
    }
    return Lesson.of(content).changed(**changes)


def child_env():
    """For a Python of its own, which can import the tutor and these helpers."""
    paths = os.pathsep.join([str(ROOT), str(ROOT / "tests")])
    return os.environ | {"PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"}


def python(*arguments, cwd=ROOT, env=None, **options):
    """Run Python on the checkout in a process of its own."""
    environment = child_env() | (env or {})
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 300} | options
    return subprocess.run([sys.executable, *map(str, arguments)], cwd=cwd, env=environment, **options)


def tutor(*words, before="", **options):
    """A command in a process of its own, after the statements `before`."""
    return python(
        "-c", f"import sys\n{before}\nfrom tutor.cli import main\nsys.exit(main())", *words, **options
    )


on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's own limits and devices")
