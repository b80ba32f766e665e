"""Code pages, pipes and machines with no display."""

import io
import os
import sys
from itertools import count

import pytest
from support import on_linux, python, tutor

from tutor.cli import main, output
from tutor.lesson.file import load, save


@pytest.mark.parametrize("page", ["cp866", "cp1251", "cp1252", "cp437", "ascii"])
def test_no_sign_is_lost_on_a_code_page(page, monkeypatch, tmp_path):
    save(load("iris").changed(display={"notation": "matrix"}), path := tmp_path / "matrix.toml")
    monkeypatch.setattr(sys, "stdout", screen := io.TextIOWrapper(io.BytesIO(), page))
    for words in (["trace", "walkthrough"], ["trace", str(path)], ["train", "xor"], ["lessons"]):
        assert main(words) == 0
    text = screen.buffer.getvalue().decode(page)
    assert "?" not in text and "exp(-0.673)" in text and "= eta" in text and "dE/dw" in text


def test_a_cyrillic_name_in_an_error_reaches_a_russian_console():
    done = tutor("train", "урок.toml", env={"PYTHONIOENCODING": "cp866"})
    assert done.returncode == 2 and done.stderr.decode("cp866").startswith("урок.toml: ")


@pytest.mark.parametrize("words", [["trace", "digits"], ["lessons"], ["--help"]])
def test_a_closed_pipe_ends_it_quietly(words):
    reader, writer = os.pipe()
    os.close(reader)
    done = tutor(*words, stdout=writer)
    os.close(writer)
    assert done.returncode == 0 and b"Error" not in done.stderr


@on_linux
def test_output_to_a_full_disk():
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        done = tutor("lessons", stdout=full)
    assert (done.returncode, done.stderr) == (2, b"The disk is full.\n")


def test_long_work_shows_progress_beside_its_json(command, monkeypatch):
    monkeypatch.setattr(output.time, "monotonic", count(step=10).__next__)
    status, out, err = command("train", "spiral", "--json")
    assert status == 0 and out.startswith('{"outcome"') and "epoch" in err


@on_linux
def test_with_no_display_the_worked_example_is_printed(command, monkeypatch):
    for key in ("QT_QPA_PLATFORM", "WAYLAND_DISPLAY", "DISPLAY"):
        monkeypatch.delenv(key, raising=False)
    status, out, err = command()
    assert status == 0 and "no display" in err and out == command("trace", "walkthrough")[1]
    assert command("xor")[1].startswith("XOR")


def test_the_api_and_the_commands_import_no_qt():
    done = python("-c", """
import sys
from tutor import api, cli
lesson = api.load("xor")
assert [round(row[0]) for row in api.train(lesson).predict(lesson.data.inputs)] == [0, 1, 1, 0]
assert next(api.steps(lesson)).name == "read" and cli.main(["trace", "xor"]) == 0
assert not [name for name in sys.modules if name.startswith(("PySide6", "pyqtgraph"))]""")  # fmt: skip
    assert done.returncode == 0, done.stderr.decode()
