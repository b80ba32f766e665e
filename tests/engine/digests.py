"""Prints a digest of each of some runs. test_compiling.py runs it under other settings of numba."""

import hashlib
import json

import numpy as np
from engine.samples import any_lesson

from tutor.engine.run import Run


def digest(run):
    numbers = np.concatenate([run.errors, *(table.ravel() for table in run.weights)])
    return hashlib.sha256(numbers.astype("<f8").tobytes()).hexdigest()[:16]


def digests():
    return [digest(Run(any_lesson(seed, training={"max_epochs": 3})).finish()) for seed in range(40)]


if __name__ == "__main__":
    print(json.dumps(digests()))
