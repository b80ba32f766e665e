"""A damaged lesson or condition is refused in words, or else works. TUTOR_FUZZ=50 tries 50 times as many."""

import json
import os
import random
import tomllib
import warnings
from collections import Counter

from support import random_lesson

from tutor import api
from tutor.errors import TutorError
from tutor.lesson.file import parse, to_toml
from tutor.lesson.model import Lesson

ROUNDS = 250 * int(os.environ.get("TUTOR_FUZZ", 1))
ODD = [
    0, -1, 1, 2, 3, 2**31, 2**63 - 1, 2**63, 10**400, 0.5, -0.0, 1e308, -1e308, 5e-324, float("nan"),
    float("inf"), True, "", "1", "E", "next", "W[1,1,1]", "sigm[1,2]", "softmax", "none", "binary",
    "decimals", "{0}", "я\n", [], [[]], [1], [1, 1], ["a"], ["a", "a"], [[1e308]], [[[1]]], [{}], {},
    {"a": 1}, {"W[1,1,2]": 1e308},
]  # fmt: skip
SCRAPS = [
    *"[]{}\"'=,.#\n\\-e09 \0я",
    "[[",
    "]]",
    '"""',
    "inputs = [[1]]\n",
    "1979-05-27",
    "1e308",
    "file = 1\n",
]
WORDS = [
    *"()[]+-*/^<>=,.;e!~@&|:_ ", "E", "W[1,1,2]", "DW[1,1,2]", "G[1,1,2]", "oj[2,1]", "sigm[1,2]",
    "net[9,9]", "check", "next[]", "abs(", "max(", "log(", "and", "or", "not", "if", "else", "in", "is",
    "True", "None", "lambda", "line", "epoch", "0", "1e-3", "0,5", "1e999", "9" * 30, "1j", "0x1", "²",
    "½", "≥", "٣", "\0", "\n", "\udc80", "...",
]  # fmt: skip


def seed_text(seed):
    extras = {
        "notes": [{"text": "a"}],
        "edits": [{"presentation": 2, "set": {}}],
        "debug": {"watches": ["E"], "breakpoints": ["E"]},
    }
    return to_toml(random_lesson(seed % 97, **extras))


def with_odd_values(seed):
    draw, content = random.Random(seed), tomllib.loads(seed_text(seed))
    content["data"] |= {"classes": [], "glyph": [], "test_rows": [], "input_names": []}
    for _ in range(draw.randint(1, 2)):
        holder, key = content, draw.choice(list(content))
        while isinstance(inner := holder[key], dict | list) and inner and draw.random() < 0.85:
            holder, key = inner, draw.choice(list(inner) if isinstance(inner, dict) else range(len(inner)))
        holder[key] = json.loads(json.dumps(draw.choice(ODD)))
    return Lesson.of(content)


def with_damaged_text(seed):
    draw, text = random.Random(seed), seed_text(seed)
    at = draw.choice([at for at, sign in enumerate(text) if not sign.isalpha()])
    text = text[:at] + draw.choice(SCRAPS) + text[at + draw.choice([0, 0, 0, 1, 5, 10_000]) :]
    try:
        standard = Lesson.of(tomllib.loads(text))
    except (ValueError, TutorError):
        return parse(text)
    assert parse(text) == standard
    return standard


def use(lesson):
    assert parse(to_toml(lesson)).runs_like(
        lesson.changed(network={"weights": lesson.network.starting_weights})
    )
    brief = lesson.changed(training={"max_epochs": 3})
    result = api.train(brief)
    steps = [vars(step) for step in api.steps(brief, result.position.presentation)]
    json.dumps([steps, result.error, [table.tolist() for table in result.weights]], allow_nan=False)


def outcomes(make, then):
    counts = Counter()
    for seed in range(ROUNDS):
        try:
            with warnings.catch_warnings(action="error"):
                try:
                    made = make(seed)
                except TutorError as error:
                    assert error.cause and len(str(error)) < 400
                    counts["refused"] += 1
                else:
                    then(made)
                    counts["used"] += 1
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
    assert min(counts["refused"], counts["used"]) > ROUNDS / 50


def test_odd_values():
    outcomes(with_odd_values, use)


def test_damaged_text():
    outcomes(with_damaged_text, use)


def test_conditions():
    def train(seed):
        draw = random.Random(seed)
        words = draw.choice(
            ["abs( W[1,1,2] ) > 0.4", "E < 0.1 and oj[2,1] >= 1 / 2", "line 7", "epoch 2"]
        ).split()
        for _ in range(draw.randint(0, 3)):
            at = draw.randint(0, len(words))
            words[at : at + draw.randint(0, 1)] = [draw.choice(WORDS)]
        return api.train(random_lesson(seed % 97), draw.choice([" ", ""]).join(words))

    def check(result):
        assert (result.stopped is None) == (result.outcome in ("converged", "max_epochs"))

    outcomes(train, check)
