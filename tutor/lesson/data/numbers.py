"""Numbers as people write them."""

import re

import numpy as np

from tutor.i18n import _
from tutor.lesson.data.reading import Unsettled
from tutor.lesson.data.table import Grid
from tutor.lesson.fields import Floats

_SIGNS = "%$€£₽₴"
_WRITTEN = re.compile(
    rf"'?[-+−–]?[{_SIGNS}]?\s?(\d{{1,3}}([\s,.'’]\d{{3}})+([.,]\d*)?|\d+([.,]\d*)?|[.,]\d+)"
    rf"([eE][-+−]?\d+)?\s?[{_SIGNS}]?"
)
_TIDY = {"−": "-", "–": "-"} | dict.fromkeys(f"{_SIGNS} '’\u00a0\u2009\u202f", "")
_UNTIDY = re.compile(f"[{''.join(_TIDY)}]")
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(\{other}\d*)?") for mark, other in (",.", ".,")
}
MISSING = frozenset({"", "?", "na", "n/a", "nan", "null", "#n/a", "<na>", "н/д", "#н/д"})
MISSING_NUMBER = MISSING | {"-", "–", "—", "none", "."}


def is_number(cell: str) -> bool:
    return len(cell) < 400 and _WRITTEN.fullmatch(cell) is not None


def plain_numbers(cells: list[str], decimal_comma: bool = False) -> Floats | None:
    """The quick way, for a column of nothing but finite numbers in one spelling."""
    joined = "\n".join(cells)
    if "_" in joined or (decimal_comma and "." in joined):
        return None
    tidy = (joined.replace(",", ".") if decimal_comma else joined).replace("−", "-")
    try:
        values = np.array(cells if tidy == joined else tidy.split("\n"), dtype=np.float64)
    except ValueError:
        return None
    return values if len(values) == len(cells) and np.isfinite(values).all() else None


def read_number(cell: str, decimal_comma: bool) -> float:
    """NaN for what is not a number. `decimal_comma` matters only for the likes of 1,234 and 1.234."""
    if not is_number(cell):
        return np.nan
    text = _tidied(cell)
    mark = _decimal_mark(text) or ("," if decimal_comma else ".")
    if "," in text and "." in text and not any(form.fullmatch(text) for form in _GROUPED.values()):
        return np.nan
    try:
        value = float(text.replace("." if mark == "," else ",", "").replace(",", "."))
    except ValueError:
        return np.nan
    return value if np.isfinite(value) else np.nan


def uses_decimal_comma(grid: Grid) -> bool:
    """Whether the table's 1,234 would be a fraction, going by its numbers that can be read only one way."""
    rows = np.unique(np.linspace(0, len(grid.cells) - 1, max(2, 5_000 // grid.cells.shape[1])).astype(int))
    marks: set[str] = set()
    doubtful: dict[str, tuple[str, int]] = {}
    for row in rows:
        for cell in filter(is_number, grid.cells[row].tolist()):
            if mark := _decimal_mark(_tidied(cell)):
                marks.add(mark)
            elif "," in cell or "." in cell:
                doubtful.setdefault("," if "," in cell else ".", (cell, row))
    if marks == {","} and "." not in doubtful:
        return True
    if marks != {","} and "," not in doubtful:
        return False
    if marks == {"."} and grid.separator == ",":
        return False
    if not marks and len(doubtful) == 1 and grid.separator == ";":
        return True
    cell, row = doubtful["." if marks == {","} else ","]
    cause = _("“{cell}” could be a fraction or a number in thousands; remove any marks between thousands")
    raise Unsettled(cause.format(cell=cell), grid.place(row), "decimal_comma")


def _tidied(cell: str) -> str:
    return _UNTIDY.sub(lambda found: _TIDY[found[0]], cell)


def _decimal_mark(number: str) -> str:
    """The decimal mark that this number's spelling proves, if it proves one."""
    for mark, other in (",.", ".,"):
        if mark in number and _GROUPED[mark].fullmatch(number):
            return other if other in number or number.count(mark) > 1 else ""
    return "," if "," in number else "." if "." in number else ""
