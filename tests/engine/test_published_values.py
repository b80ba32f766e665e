import json

import numpy as np
import pytest
from support import SHARED, needs_shared

from tutor import api
from tutor.lesson.model import Lesson


def test_the_walkthrough_by_hand():
    # Kennobi’s example, worked out in float64 apart from this program.
    values = {step.name: step.value for step in api.steps(api.load("walkthrough"))}
    assert values["oj[3,1]"] == pytest.approx(0.7139678104841736, abs=1e-14)
    assert values["sigm[2,2]"] == pytest.approx(0.0006584290968855515, abs=1e-16)
    assert values["sigm[1,2]"] == pytest.approx(4.3450652279389924e-05, abs=1e-17)
    assert values["W[1,2,3]"] == pytest.approx(0.2001410787721286, abs=1e-15)


def test_the_walkthrough_ends_in_epoch_68():
    result = api.train(api.load("walkthrough"))
    assert (result.outcome, result.epochs) == ("converged", 68)


@needs_shared
@pytest.mark.parametrize("path", sorted(SHARED.glob("examples/*.toml")), ids=lambda path: path.stem)
def test_every_published_value(path):
    lesson = api.load(path)
    for entry in json.loads(path.with_suffix(".values.json").read_text(encoding="utf-8")):
        values = {step.name: step.value for step in api.steps(lesson, entry["presentation"])}
        assert values[entry["name"]] == pytest.approx(entry["exact"], abs=1e-10), entry


@needs_shared
def test_whole_runs_against_pytorch():
    for case in json.loads((SHARED / "examples/pytorch.json").read_text(encoding="utf-8")):
        for ours, theirs in zip(api.train(Lesson.of(case["lesson"])).weights, case["weights"], strict=True):
            np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-9)
