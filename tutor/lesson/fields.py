"""The kinds of value that a lesson's keys hold."""

from itertools import chain
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field, PlainSerializer, PlainValidator

from tutor import limits
from tutor.i18n import _

Floats = NDArray[np.float64]


def frozen_table(rows: Any) -> Floats:
    """A read-only table of finite numbers, or a ValueError that says which row is at fault."""
    if not isinstance(rows, np.ndarray):
        _check_rows(rows)
    try:
        table = np.array(rows, dtype=np.float64, order="C")
    except OverflowError:
        raise ValueError(_("holds a number that is too large")) from None
    if table.ndim != 2 or not table.size:
        raise ValueError(_("should be rows of numbers, like [[0, 1], [1, 0]]"))
    require_table_size(len(table), table.size)
    if not (finite := np.isfinite(table).all(axis=1)).all():
        raise ValueError(_("row {row} holds something that is not a number").format(row=finite.argmin() + 1))
    table.flags.writeable = False
    return table


def require_table_size(rows: int, cells: int) -> None:
    if rows > limits.PATTERNS or cells > limits.DATA_CELLS:
        cause = _("is past the limit of {rows} rows or {cells} numbers")
        raise ValueError(cause.format(rows=limits.PATTERNS, cells=limits.DATA_CELLS))


def _check_rows(rows: Any) -> None:
    sequences = (list, tuple, np.ndarray)
    if not isinstance(rows, sequences) or not all(isinstance(row, sequences) for row in rows):
        raise ValueError(_("should be rows of numbers, like [[0, 1], [1, 0]]"))
    kinds = set(map(type, chain.from_iterable(rows)))
    others = {kind for kind in kinds if kind is bool or not issubclass(kind, int | float | np.number)}
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            cause = _("row {row} has length {found}, but row 1 has length {wanted}")
            raise ValueError(cause.format(row=number, found=len(row), wanted=len(rows[0])))
        if others and others.intersection(map(type, row)):
            raise ValueError(_("row {row} holds something that is not a number").format(row=number))


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(_("should be a number"))
    return value


Table = Annotated[Floats, PlainValidator(frozen_table), PlainSerializer(np.ndarray.tolist)]
Number = Annotated[float, BeforeValidator(_not_a_flag), Field(allow_inf_nan=False)]
Whole = Annotated[int, BeforeValidator(_not_a_flag), Field(ge=0, lt=2**63)]
# Bounds that come first are checked natively, which tells on a long list of test rows.
Count = Annotated[int, Field(ge=1, lt=2**63), BeforeValidator(_not_a_flag)]
AnyCase = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
