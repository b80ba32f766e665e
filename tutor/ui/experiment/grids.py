"""Grids whose cells each stand for a run that they can open, and the table of results."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent

from tutor.engine.sweep import Summary, Trial
from tutor.i18n import _
from tutor.lesson.model import Display
from tutor.sheet.sweeps import Column
from tutor.ui.data.cells import RIGHT, ROOT, Index, PlainTable, Role
from tutor.ui.theme import px

Row = Summary | Trial


class _Cells(QAbstractTableModel):
    def __init__(self, grid: "Grid") -> None:
        super().__init__()
        self._grid, self.size = grid, (0, 0)

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.size[0]

    def columnCount(self, parent: Index = ROOT) -> int:
        return self.size[1]

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        return self._grid.cell(index, role)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        return self._grid.heading(section, orientation == Qt.Orientation.Horizontal, role)


class Grid(PlainTable):
    """A click or Enter opens a run."""

    run_wanted = Signal(object)

    def __init__(self, name: str) -> None:
        self._cells = _Cells(self)
        super().__init__(self._cells, name)
        self._cells.setParent(self)
        self.setShowGrid(False)
        self.setSelectionMode(PlainTable.SelectionMode.SingleSelection)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self._open)

    def cell(self, index: Index, role: int) -> Any:
        raise NotImplementedError

    def heading(self, section: int, across: bool, role: int) -> Any:
        raise NotImplementedError

    def row_at(self, index: Index) -> Row | None:
        raise NotImplementedError

    def _reshape(self, rows: int, columns: int) -> None:
        if (rows, columns) != self._cells.size:
            self._cells.beginResetModel()
            self._cells.size = rows, columns
            self._cells.endResetModel()
        for orientation, count in ((Qt.Orientation.Vertical, rows), (Qt.Orientation.Horizontal, columns)):
            self._cells.headerDataChanged.emit(orientation, 0, count - 1)
        self.viewport().update()

    def _open(self, index: Index) -> None:
        if index.isValid() and (row := self.row_at(index)):
            self.run_wanted.emit(row.typical if isinstance(row, Summary) else row)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open(self.currentIndex())
        else:
            super().keyPressEvent(event)


class ResultTable(Grid):
    """A click on a header sorts by it."""

    def __init__(self) -> None:
        self.rows: Sequence[Row] = ()
        self.columns: Sequence[Column] = ()
        self._given: Sequence[Row] = ()
        self._order = "", False
        super().__init__(_("Results"))
        self.setSelectionBehavior(PlainTable.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self.horizontalHeader().setDefaultAlignment(RIGHT)
        self.horizontalHeader().sectionClicked.connect(self._sort)

    def show_rows(self, rows: Sequence[Row], columns: Sequence[Column], display: Display) -> None:
        self._given, self.rows, self.columns, self._display = rows, rows, columns, display
        key, falling = self._order
        if any(column.key == key for column in columns):
            known = [row for row in rows if getattr(row, key) is not None]
            known.sort(key=attrgetter(key), reverse=falling)
            self.rows = known + [row for row in rows if getattr(row, key) is None]
        self._reshape(len(rows), len(columns))
        self._fit()

    def _sort(self, section: int) -> None:
        key = self.columns[section].key
        self._order = key, self._order == (key, False)
        self.show_rows(self._given, self.columns, self._display)

    def _fit(self) -> None:
        measure = self.fontMetrics().horizontalAdvance
        widest = {"outcome": _("out of epochs"), "error": "0.0000000", "test_error": "0.0000000"}
        widths = [
            max(measure(self._title(column)), measure(widest.get(column.key, "0.000"))) + px(18)
            for column in self.columns
        ]
        spare = max(0, self.viewport().width() - sum(widths))
        for at, width in enumerate(widths):
            self.setColumnWidth(at, width + spare // len(widths))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _title(self, column: Column) -> str:
        key, falling = self._order
        return _(column.title) + ((" ↓" if falling else " ↑") if key == column.key else "")

    def cell(self, index: Index, role: int) -> Any:
        if role == Role.DisplayRole:
            return self.columns[index.column()].text(self.rows[index.row()], self._display)
        return RIGHT if role == Role.TextAlignmentRole else None

    def heading(self, section: int, across: bool, role: int) -> Any:
        return self._title(self.columns[section]) if across and role == Role.DisplayRole else None

    def row_at(self, index: Index) -> Row | None:
        return self.rows[index.row()]
