"""Whatever the layout, reading gives a lesson or a TutorError. TUTOR_FUZZ sets the number of cases."""

import os
import random

import pytest

from tutor.errors import TutorError
from tutor.lesson.data import Choices, lesson_from_reading, read_pasted

CELLS = [
    *[
        "0",
        "1",
        "-1",
        "2",
        "3",
        "2.5",
        "1,5",
        "1,234",
        "1.234",
        "1e308",
        "-1e308",
        "nan",
        "inf",
        "1_0",
        "٣",
        "²",
    ],
    *[
        "",
        " ",
        "?",
        "a",
        "B",
        "b",
        "id",
        "class",
        "y",
        "Total",
        '"',
        "'",
        '"a,b"',
        "#",
        "#.#",
        "010",
        "5 cm",
        "\ud800",
    ],
]
TEXTS = [
    "id,a,b,class\n1,0.5,2,x\n2,1.5,3,y\n3,2,4,x\n4,1,1,y\n",
    "A\n010\n111\n101\n\nB\n110\n111\n110\n",
    "1 0 1\n1 1 0\n1 0 1\n",
    "2 2 1\n0 1\n1\n1 1\n0\n",
    "@relation r\n@attribute a real\n@attribute b {x,y}\n@data\n1,x\n2,y\n",
    "SNNS pattern definition\nNo. of patterns : 1\nNo. of input units : 2\nNo. of output units : 1\n0 1\n1\n",
    "sep=;\nT\n;g;\n;a;b\nx;1,5;2\n;2;3\ny;1;1\n;4;5\n",
]
OPTIONS = {
    "target": [1, 2, "a", (1, 2), 0],
    "ignore": [(), 1, (2, 3)],
    "header": [True, False],
    "target_kind": ["classes", "numbers"],
    "coding": ["binary"],
    "held_out": [0.5, 0.99],
    "layout": ["table", "glyphs"],
    "decimal_comma": [True, False],
    "skip_incomplete": [True],
}


def layout(draw):
    separator = draw.choice([",", ";", "\t", " ", "|"])
    pools = [draw.sample(CELLS, draw.randint(1, 4)) for _ in range(draw.randint(1, 5))]
    text = "\n".join(separator.join(map(draw.choice, pools)) for _ in range(draw.randint(1, 12)))
    text = draw.choice([text, draw.choice(TEXTS)])
    for _ in range(draw.randint(0, 3)):
        at = draw.randint(0, len(text))
        text = (
            text[:at] + draw.choice([*CELLS, *"\n\n\n,;\t"]) + text[at + draw.choice([0, 0, 1, 3, 9, 99]) :]
        )
    return text


@pytest.mark.filterwarnings("error")
def test_random_layouts():
    cases, opened = int(os.environ.get("TUTOR_FUZZ", "1500")), 0
    for seed in range(cases):
        draw = random.Random(seed)
        text = layout(draw)
        choices = Choices(
            **{key: draw.choice(values) for key, values in OPTIONS.items() if draw.random() < 0.12}
        )
        try:
            reading = read_pasted(text, choices)
        except TutorError:
            continue
        assert len(lesson_from_reading(reading).data.inputs) == len(reading.targets)
        opened += 1
    assert opened > cases / 10
