"""Past a limit comes a refusal, within a cap on memory and on processor time."""

import pytest
from support import on_linux, tutor

from tutor import limits

CAPS = """import resource
resource.setrlimit(resource.RLIMIT_AS, (700 << 20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (8, 8))"""


def lesson(layers="[1, 1]", inputs="[[0]]", more=""):
    return f"[network]\nlayers = {layers}\n[data]\ninputs = {inputs}\ntargets = [[0]]\n{more}"


TOO_MUCH = {
    "weights": (lambda: lesson("[1, 1000000000, 1000000000, 1]"), f"the limit is {limits.WEIGHTS}"),
    "layers": (
        lambda: lesson([1] * 10_000),
        f"network.layers: should have a length of at most {limits.LAYERS}",
    ),
    "epochs": (lambda: lesson(more="[training]\nmax_epochs = 99999999999"), f"at most {limits.EPOCHS}"),
    "patterns": (lambda: lesson(inputs=f"[{'[0],' * (limits.PATTERNS + 1)}]"), "line 4: is past the limit"),
    "cells": (lambda: lesson(inputs=f"[[{'0,' * (limits.DATA_CELLS + 9)}]]"), "line 4: is past the limit"),
    "brackets": (lambda: lesson(inputs="[" * 100_000 + "]" * 100_000), "nested too deeply"),
    "dotted keys": (lambda: "a." * 100_000 + "b = 1", "nested too deeply"),
    "digits": (lambda: lesson(inputs=f"[[{'9' * 1_000_000}]]"), "too large"),
}


@on_linux
@pytest.mark.parametrize("what", TOO_MUCH)
def test_too_much(what, tmp_path):
    content, told = TOO_MUCH[what]
    (path := tmp_path / "large.toml").write_text(content())
    done = tutor("train", path, before=CAPS)
    path.unlink()
    assert done.returncode == 2 and told in done.stderr.decode() and len(done.stderr) < 400


@on_linux
def test_a_huge_file(tmp_path):
    with (path := tmp_path / "huge.toml").open("wb") as file:
        file.truncate(50 * limits.FILE_BYTES)
    done = tutor("train", path, before=CAPS)
    path.unlink()
    assert done.returncode == 2 and b"larger than the limit of 100 MB" in done.stderr


@pytest.mark.parametrize(
    ("condition", "told"),
    [
        ("E > 1" + " + 1" * 1000, "longer than 2000"),
        ("abs(" * 60 + "E" + ")" * 60 + " > 1", "nested too deeply"),
    ],
)
def test_too_long_a_condition(command, condition, told):
    status, _out, err = command("train", "xor", "--break", condition)
    assert status == 2 and "xor: --break: " in err and told in err
