import json
import tomllib
from pathlib import Path

import numpy as np
import pytest
from support import SHARED, needs_shared

from tutor import api
from tutor.lesson.model import Lesson

PUBLISHED, PYTORCH = (
    tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))
    for name in ("published.toml", "pytorch.toml")
)


def values(lesson, presentation):
    return {step.name: step.value for step in api.steps(lesson, presentation)}


@pytest.mark.parametrize("name", PUBLISHED)
def test_every_published_value(name):
    for presentation, wanted in PUBLISHED[name].items():
        found = values(api.load(name), int(presentation))
        assert {step: found[step] for step in wanted} == pytest.approx(wanted, rel=1e-11, abs=1e-15)


def test_the_walkthrough_ends_in_epoch_68():
    result = api.train(api.load("walkthrough"))
    assert (result.outcome, result.epochs) == ("converged", 68)


@pytest.mark.parametrize("case", PYTORCH["runs"])
def test_whole_runs_against_pytorch(case):
    for ours, theirs in zip(api.train(Lesson.of(case["lesson"])).weights, case["weights"], strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-12)


@needs_shared
@pytest.mark.parametrize("path", sorted(SHARED.glob("examples/*.toml")), ids=lambda path: path.stem)
def test_the_shared_examples_as_they_are_written(path):
    lesson = api.load(path)
    for entry in json.loads(path.with_suffix(".values.json").read_text(encoding="utf-8")):
        found = values(lesson, entry["presentation"])[entry["name"]]
        assert found == pytest.approx(entry["exact"], abs=1e-10), entry
