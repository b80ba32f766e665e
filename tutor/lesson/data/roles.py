"""Which columns are targets, and which are of no use."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from tutor.i18n import _
from tutor.lesson.data.columns import Column
from tutor.lesson.data.reading import Unsettled
from tutor.lesson.data.table import excerpt
from tutor.lesson.problems import did_you_mean


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"({'|'.join(words.split())})[ _]?(\d*|id|name)", re.IGNORECASE)


_CLASS = _any_of(
    "class label species variety digit letter класс клас метка мітка вид сорт цифра буква літера"
)
_TARGET = _any_of("target output out выход вихід цель ціль")
_LIKELY_TARGET = _any_of("y d t у result outcome price цена ціна результат")
_ID = re.compile(r"id|.*[ _.]id|(?-i:.*[a-z]I[dD])|index|idx|unnamed: 0|#|№.*|no\.|номер", re.IGNORECASE)
_REMARK = _any_of("notes? comments? remarks? примечани[ея] комментари[йи] приміт(?:ка|ки) коментар")
_DATE = re.compile(r"\d{1,4}([-./])\d\d?\1\d{2,4}\b")
_AXIS = _any_of("x t х time время час")


def find_columns(wanted: Sequence[str | int], columns: list[Column], choice: str) -> list[Column]:
    """Columns by header, or by number from 1. One text may list several, with commas between."""
    found: dict[int, Column] = {}
    for name in wanted:
        text = str(name).strip()
        headed = [c for c in columns if c.header == name] or [
            c
            for c in columns
            if c.header and isinstance(name, str) and c.header.casefold() == text.casefold()
        ]
        if len(headed) > 1:
            cause = _("several columns are headed “{name}”; give the column’s number instead")
            raise Unsettled(cause.format(name=excerpt(text)), choice=choice)
        if not headed and text.isdecimal() and len(text) < 9 and 1 <= int(text) <= len(columns):
            headed = [columns[int(text) - 1]]
        elif not headed and "," in text:
            headed = find_columns(text.split(","), columns, choice)
        elif not headed:
            cause = _("there is no column “{name}”; the columns count from 1 to {last}.")
            hint = did_you_mean(text, [column.header for column in columns])
            raise Unsettled(cause.format(name=excerpt(text), last=len(columns)) + hint, choice=choice)
        found |= {column.index: column for column in headed}
    return list(found.values())


def useless(columns: list[Column], headed: bool) -> dict[Column, str]:
    """Columns to leave out, each with a sentence that gives the reason."""
    reasons: dict[Column, str] = {}
    for column in columns:
        rest = [other for other in columns[column.index :][:50] if other is not column]
        leading = len(reasons) == column.index
        if _CLASS.fullmatch(column.header) or _TARGET.fullmatch(column.header):
            continue
        if column.missing.all():
            reason = _("Left out {column}: it is empty.")
        elif len(columns) - len(reasons) <= 2:
            continue
        elif rest and (_ID.fullmatch(column.header) or (leading and _counts_rows(column, rest, headed))):
            reason = _("Left out {column}: it only numbers the rows.")
        elif _is_free_text(column, columns):
            reason = _("Left out {column}: it holds names, dates or remarks, not classes.")
        else:
            continue
        reasons[column] = reason.format(column=column.mention)
    return reasons


def _counts_rows(column: Column, rest: list[Column], headed: bool) -> bool:
    rows = len(column.values)
    if not column.is_whole or len(column.levels) < rows or rows < 3 or _AXIS.fullmatch(column.header):
        return False
    if headed and not column.header:
        return True
    if column.levels[0] in (0, 1) and column.levels[-1] - column.levels[0] == rows - 1:
        classed = all(other.is_bits for other in rest) or any(other.words for other in rest)
        return rows >= 8 or (classed and np.array_equal(column.values, column.levels))
    return not headed and rows >= 20 and bool(rest[0].words) and column.levels[0] > 1000


def _is_free_text(column: Column, columns: list[Column]) -> bool:
    count, rows = len(column.words), len(column.values)
    if not count:
        return False
    if _REMARK.fullmatch(column.header) or all(map(_DATE.match, column.words)):
        return True
    if 2 * len(column.known) < rows:
        return not column.header or (column is not columns[-1] and count == len(column.known))
    if count == 1:
        return column is not columns[-1] or any(len(other.words) > 1 for other in columns)
    if count > 30 and 2 * count > rows:
        return True
    if count < rows:
        return False
    # One row for each class is common where the rows are pictures.
    others = [other for other in columns if other is not column]
    pictures = len(others) > 8 and all(other.is_bits for other in others)
    return not pictures and (rows > 10 or (column is not columns[-1] and columns[-1].is_class_like))


def guess_targets(columns: list[Column]) -> list[Column]:
    first, last = columns[0], columns[-1]
    for pattern in (_TARGET, _CLASS):
        if named := [column for column in columns if pattern.fullmatch(column.header)]:
            several = len(named) < len(columns) and not any(column.words for column in named)
            return named if several else named[-1:]
    if last.words:
        return [last]
    ending = list(takewhile(lambda column: _LIKELY_TARGET.fullmatch(column.header), columns[:0:-1]))[::-1]
    if ending and not (first.words and columns[-2].header.lower() == "x"):  # colour, x, y is a point
        return [column for column in ending if column.header[0] == last.header[0]]
    if first.header.lower() == "y" and all(_AXIS.fullmatch(column.header) for column in columns[1:]):
        return [first]
    return _one_hot_ending(columns) or [_first_or_last(columns)]


def _one_hot_ending(columns: list[Column]) -> list[Column]:
    ones = np.zeros(len(columns[0].values))
    for count, column in enumerate(columns[:0:-1], 1):
        if not column.is_bits or not (column.values == 1).any():
            break
        ones += column.values == 1
        if (ones == 1).all():
            return columns[-count:] if count > 2 or not columns[0].is_bits else []
    return []


def _first_or_last(columns: list[Column]) -> Column:
    """The last column is the target by custom, unless only the first looks like a class."""
    first, last, middle = columns[0], columns[-1], columns[1:-1]
    if not first.is_class_like and not (len(middle) > 7 and first.is_whole):
        return last
    if not first.is_bits and len(middle) > 1 and all(column.is_bits for column in columns[1:]):
        return first
    if not first.is_class_like:
        return last
    stands_out = 2 * sum(column.is_class_like for column in middle) < len(middle)
    if first.words:
        if not (last.is_class_like and stands_out) and not _LIKELY_TARGET.fullmatch(last.header):
            return first
    elif not stands_out or (last.is_class_like and (last.is_grouped or not first.is_grouped)):
        return last
    elif not last.is_class_like and (first.is_grouped or not first.header):
        return first
    cause = _("either {first} or {last} could be the target; choose the target column")
    raise Unsettled(cause.format(first=first.mention, last=last.mention), choice="target")


def holds_classes(target: Column, inputs: list[Column]) -> bool:
    if target.words or not target.is_whole or target.is_bits:
        return bool(target.words)
    pictures = len(inputs) > 8 and all(column.is_bits for column in inputs)
    counted = target.levels[-1] - target.levels[0] == len(target.levels) - 1
    return bool(target.is_class_like or _CLASS.fullmatch(target.header) or (pictures and counted))


def restates(column: Column, target: Column) -> bool:
    """Whether a column is the class over again, as a code beside its name."""
    if not _CLASS.fullmatch(column.header) and not _TARGET.fullmatch(column.header):
        return False
    pairs = np.unique(np.column_stack([column.values, target.values]), axis=0)
    return len(pairs) == len(column.levels) == len(target.levels)
