"""Users' data files, read into patterns. docs/data.md gives the rules.

A file becomes a grid of cells (`splitting`, `workbook`), then a table with named columns (`layout`, `arff`,
`simulators`), then typed `columns`, whose `roles` give the `patterns`. Pictures go through `glyphs`.
"""

from tutor.lesson.data.lessons import data_from_file, lesson_from_data, lesson_from_reading
from tutor.lesson.data.reading import Choices, Preview, Reading, Role, Unsettled
from tutor.lesson.data.sources import SUFFIXES, read_data, read_pasted

__all__ = [
    "SUFFIXES",
    "Choices",
    "Preview",
    "Reading",
    "Role",
    "Unsettled",
    "data_from_file",
    "lesson_from_data",
    "lesson_from_reading",
    "read_data",
    "read_pasted",
]
