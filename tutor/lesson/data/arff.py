"""Weka's ARFF files."""

import re
from collections.abc import Sequence

from tutor.errors import TutorError
from tutor.i18n import _
from tutor.lesson.data.splitting import split
from tutor.lesson.data.table import Table, line_place

_ATTRIBUTE = re.compile(r"""@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))\s*(\S.*)""", re.IGNORECASE)


def is_arff(lines: Sequence[str]) -> bool:
    first = next((line.lstrip() for line in lines if line.strip() and line.lstrip()[0] != "%"), "")
    return first.lower().startswith(("@relation", "@attribute"))


def arff_table(lines: Sequence[str]) -> Table:
    numbered = [(n, text) for n, line in enumerate(lines, 1) if (text := line.strip()) and text[0] != "%"]
    start = next((i for i, (_n, line) in enumerate(numbered, 1) if line.lower().startswith("@data")), 0)
    attributes = [found for _n, line in numbered[:start] if (found := _ATTRIBUTE.match(line))]
    rows = numbered[start:]
    if not attributes or not rows:
        raise TutorError(_("an ARFF file needs @attribute lines, then @data and its rows"))
    first = rows[0][1]
    if first.startswith("{"):
        raise TutorError(_("sparse ARFF rows are not supported"), line_place(rows[0][0]))
    quote = '"' if any('"' in line for _n, line in rows) else "'"
    grid = split(rows, "," if "," in first else " ", quote)
    if (extra := (grid.cells[:, len(attributes) :] != "").any(axis=1)).any() or grid.cells.shape[1] < len(
        attributes
    ):
        cause = _("the row does not match the number of attributes, {count}")
        raise TutorError(
            cause.format(count=len(attributes)), line_place(grid.lines[extra.argmax()] if len(extra) else 1)
        )
    if not len(grid.cells):
        raise TutorError(_("holds no data"))
    grid.cells = grid.cells[:, : len(attributes)]
    table = Table(
        grid, [found[1] or found[2] or found[3] or "" for found in attributes], [_("Read as an ARFF file.")]
    )
    table.targets = [max(range(len(attributes)), key=lambda i: (table.headers[i].lower() == "class", i))]
    for index, found in enumerate(attributes):
        if found[4].lower().startswith(("numeric", "real")) or set(re.findall(r"[^\s{},'\"]+", found[4])) == {
            "0",
            "1",
        }:
            table.kinds[index] = "numbers"
        elif found[4].startswith("{"):
            table.kinds[index] = "classes"
    return table
