import numpy as np
import pytest
from support import random_lesson

from tutor.engine.run import Run
from tutor.errors import TutorError
from tutor.lesson.file import load
from tutor.teach.problems import SMALLEST, fresh_problem, presentations_covered


def test_a_seed_gives_the_same_problem_everywhere():
    problem = fresh_problem(load("walkthrough"), 1)
    weights = [table.tolist() for table in problem.network.weights]
    assert weights == [[[-0.9, 0.5], [0.8, 0.3]], [[0.2], [-0.9], [-0.5]]]
    assert (problem.data.inputs.tolist(), problem.data.targets.tolist()) == ([[0.9]], [[1.0]])
    assert fresh_problem(load("walkthrough"), 2) != problem


@pytest.mark.parametrize("seed", range(25))
def test_a_problem_is_short_to_type_and_corrects_every_weight(seed):
    lesson = random_lesson(seed)
    problem = fresh_problem(lesson, seed)
    assert (problem.shape, problem.network.activations) == (lesson.shape, lesson.network.activations)
    assert (problem.training.rate, problem.display) == (lesson.training.rate, lesson.display)
    for table in (*problem.network.weights, problem.data.x, problem.data.t):
        assert np.array_equal(table, table.round(1))
    run, frozen = Run(problem), int(problem.network.bias == "frozen")
    covered = [run.presentation(number + 1) for number in range(presentations_covered(problem))]
    corrections = [shown for shown in covered if shown.updates]
    assert len(corrections) == (2 if lesson.training.momentum else 1)
    for shown in corrections:
        for before, after in zip(shown.before.weights, shown.after.weights, strict=True):
            assert abs(after - before)[frozen:].min() > SMALLEST / 20
        assert all(abs(shown.values("net", l)).max() < 3.2 for l in range(2, problem.shape.last + 1))


def test_a_lesson_that_cannot_learn_has_no_problems():
    with pytest.raises(TutorError, match="rate above 0"):
        fresh_problem(load("xor").changed(training={"rate": 0}), 1)
