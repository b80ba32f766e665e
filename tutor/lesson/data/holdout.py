"""Rows kept back from training, to test on."""

from dataclasses import replace

import numpy as np

from tutor.i18n import _, ngettext
from tutor.lesson import classes
from tutor.lesson.data.reading import Reading
from tutor.lesson.model import Data

_USUAL_SHARE = 0.2
_ENOUGH_ROWS = 50


def with_rows_held_out(reading: Reading, share: float | None) -> Reading:
    """The same share of each class, and the same rows every time. Each class keeps a row to train on."""
    rows, width = reading.inputs.shape
    if share is None:
        truth_table = rows == 2**width and len(np.unique(reading.inputs)) == 2
        share = _USUAL_SHARE if rows >= _ENOUGH_ROWS and not truth_table else 0
    if not share:
        return reading
    data = Data.model_construct(**reading.data_keys())
    groups = classes.decode(data, data.targets) if classes.labels(data) else np.zeros(rows, dtype=np.int64)
    order = np.lexsort((np.asarray(np.random.PCG64(1).random_raw(rows)), groups))
    members = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
    held = np.concatenate([group[: min(round(share * len(group)), len(group) - 1)] for group in members])
    note = _("No rows are held out: each class has too few.")
    if len(held):
        note = ngettext(
            "{count} row is held out for testing.", "{count} rows are held out for testing.", len(held)
        )
    test_rows = tuple((np.sort(held) + 1).tolist())
    return replace(reading, test_rows=test_rows, notes=(*reading.notes, note.format(count=len(held))))
