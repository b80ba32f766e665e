"""A file's first rows, under the part that each column plays."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from tutor.i18n import N_, _
from tutor.lesson.data import Preview, Reading
from tutor.lesson.data.labelling import classes_of
from tutor.lesson.data.table import excerpt
from tutor.ui import theme
from tutor.ui.data.cells import RIGHT, ROOT, Index, PlainTable, Role
from tutor.ui.widgets import button, column, label, row

_ROLES = {"input": N_("input"), "target": N_("target"), "ignored": N_("left out")}
_CLASSES_LISTED, _FITTED_COLUMNS = 30, 60


class _Rows(QAbstractTableModel):
    preview = Preview()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.preview.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.preview.names)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        part, palette = self.preview.roles[index.column()], theme.palette
        if role == Role.DisplayRole:
            return excerpt(self.preview.rows[index.row()][index.column()])
        if role == Role.BackgroundRole and part == "target":
            return QColor(palette.tint(palette.oj))
        if role == Role.ForegroundRole and part == "ignored":
            return QColor(palette.link)
        return RIGHT if role == Role.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return RIGHT if role == Role.TextAlignmentRole else None
        if orientation == Qt.Orientation.Vertical:
            return str(self.preview.lines[section])
        return f"{excerpt(self.preview.names[section])}\n{_(_ROLES[self.preview.roles[section]]).upper()}"


class RoleTable(QWidget):
    chosen = Signal(object)
    """The keys of `Choices` that give the selected columns another part."""

    def __init__(self) -> None:
        super().__init__()
        self._rows = _Rows(self)
        self.view = PlainTable(self._rows, _("The file’s first rows"))
        self.view.setSelectionBehavior(PlainTable.SelectionBehavior.SelectColumns)
        self.view.selectionModel().selectionChanged.connect(self._offer)
        self.setFocusProxy(self.view)
        self._buttons = {
            "input": button(_("Input"), lambda: self._assign("input"), "small"),
            "target": button(_("Target"), lambda: self._assign("target"), "small"),
            "ignored": button(_("Leave out"), lambda: self._assign("ignored"), "small"),
        }
        hint = label(_("Select columns, then choose their part:"), "muted", wrap=True)
        self.setLayout(column(row((hint, 1), *self._buttons.values()), (self.view, 1)))
        self._offer()

    @property
    def preview(self) -> Preview:
        return self._rows.preview

    def show_preview(self, preview: Preview) -> None:
        self._rows.beginResetModel()
        self._rows.preview = preview
        self._rows.endResetModel()
        for at, name in enumerate(preview.names[:_FITTED_COLUMNS]):
            self.view.widen(at, max([name, *(cells[at] for cells in preview.rows)], key=len))
        if "target" in preview.roles:
            self.view.scrollTo(self._rows.index(0, preview.roles.index("target")))
        self._offer()

    def _offer(self) -> None:
        """A table always has a target, so the last one gives way only to another."""
        selected = self.view.selectionModel().hasSelection()
        targets = self._columns("target")
        for part, one in self._buttons.items():
            one.setEnabled(selected and (part == "target" or not targets or not targets <= self._selected()))

    def _columns(self, part: str) -> set[int]:
        return {number for number, role in enumerate(self.preview.roles, 1) if role == part}

    def _selected(self) -> set[int]:
        return set((self.view.selected(columns=True) + 1).tolist())

    def _assign(self, part: str) -> None:
        selected = self._selected()
        targets = selected if part == "target" else self._columns("target") - selected
        changes = {"target": sorted(targets)}
        if part != "target":
            ignored = self._columns("ignored")
            changes["ignore"] = sorted(ignored | selected if part == "ignored" else ignored - selected)
        self.chosen.emit(changes)


def reading_notes(reading: Reading) -> str:
    """What was decided, and how many rows each class has."""
    if not reading.classes:
        return " ".join(reading.notes)
    names, places = classes_of(reading.data)
    counts = np.bincount(places, minlength=len(names))
    listed = [
        f"{excerpt(name)} ({count})" for name, count in zip(names[:_CLASSES_LISTED], counts, strict=False)
    ]
    classes = _("Classes: {names}").format(names=", ".join(listed + ["…"] * (len(names) > _CLASSES_LISTED)))
    return f"{classes}\n{' '.join(reading.notes)}"
