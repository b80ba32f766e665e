"""A read-only table whose cells are made as they come into view, and which copies into a spreadsheet."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from tutor.files import table_text
from tutor.i18n import _
from tutor.lesson.model import Display
from tutor.ui.theme import px
from tutor.ui.widgets import button
from tutor.ui.worker import Job, Worker

Role = Qt.ItemDataRole
Index = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()
_DISPLAY, _ALIGNMENT, _CENTRE = (
    int(Role.DisplayRole),
    int(Role.TextAlignmentRole),
    Qt.AlignmentFlag.AlignCenter,
)
_NUMBER = re.compile(r"−?[0-9]+([.,][0-9]+)?(e−?[0-9]+)?")
_OWN_KEYS = (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
_WIDEST = 190


class Cells(NamedTuple):
    """`text` and each of `looks`, which are by Qt's role, take a row and a column."""

    headings: Sequence[str]
    rows: int
    text: Callable[[int, int], str]
    looks: Mapping[int, Callable[[int, int], Any]]


class _Model(QAbstractTableModel):
    cells = Cells((), 0, lambda _row, _column: "", {})

    def rowCount(self, parent: Index = _TOP) -> int:
        return self.cells.rows

    def columnCount(self, parent: Index = _TOP) -> int:
        return len(self.cells.headings)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if look := self.cells.text if role == _DISPLAY else self.cells.looks.get(role):
            return look(index.row(), index.column())
        return _CENTRE if role == _ALIGNMENT else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        across = role == _DISPLAY and orientation == Qt.Orientation.Horizontal
        return self.cells.headings[section] if across else None


class Table(QTableView):
    entered_cell = Signal(int, int)
    """A cell was double-clicked, or Enter was pressed on it."""

    def __init__(self, name: str, display: Display) -> None:
        super().__init__()
        self._display = display
        self._model, self._copier = _Model(self), Worker(self)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setMinimumHeight(px(72))
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(px(23))
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setResizeContentsPrecision(12)
        self.doubleClicked.connect(self._entered)
        self.copy_button = button(
            _("Copy"), self.copy, "small", _("Copy the table, to paste into a spreadsheet")
        )
        self.least_widths: dict[int, int] = {}
        """Room for what a column may come to hold, so that it does not jump about."""
        self._widths: list[int] = []

    @property
    def cells(self) -> Cells:
        return self._model.cells

    def show_cells(self, cells: Cells) -> None:
        if (cells.rows, cells.headings) == (self.cells.rows, self.cells.headings):
            self._model.cells = cells
            self.viewport().update()
        else:
            self._model.beginResetModel()
            self._model.cells = cells
            self._model.endResetModel()
            header = self.horizontalHeader()
            self._widths = [
                max(
                    self.least_widths.get(at, 0),
                    min(px(_WIDEST), max(header.sectionSizeHint(at), self._hint(at))),
                )
                for at in range(len(cells.headings))
            ]
            self._share_width()
        if not self._copier.busy:
            self.copy_button.setText(_("Copy"))

    def _hint(self, column: int) -> int:
        return self.sizeHintForColumn(column) + px(10) if column < 8 else 0

    def _share_width(self) -> None:
        spare = max(0, self.viewport().width() - sum(self._widths)) // max(1, len(self._widths))
        for at, width in enumerate(self._widths):
            self.setColumnWidth(at, width + spare)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_width()
        super().resizeEvent(event)

    def event(self, event: QEvent) -> bool:
        """Keep the keys that move about the table from the window's shortcuts."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            event.setAccepted(event.key() in _OWN_KEYS)
            return event.isAccepted()
        return super().event(event)

    def _entered(self, index: QModelIndex) -> None:
        if index.isValid():
            self.entered_cell.emit(index.row(), index.column())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._entered(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def copy(self) -> None:
        cells, comma = self.cells, self._display.decimal_comma
        self._copier.start(
            lambda job: table_text(_copied_rows(cells, job), "\t", comma), self._copied, self._copying
        )

    def _copying(self, percent: int) -> None:
        self.copy_button.setText(_("Copying… {percent}%").format(percent=percent))

    def _copied(self, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self.copy_button.setText(_("Copied"))


def _copied_rows(cells: Cells, job: Job) -> Iterator[Sequence[str | float]]:
    yield cells.headings
    for row in range(cells.rows):
        if not job.going_on():
            return
        if row % 1000 == 999:
            job.report(100 * row // cells.rows)
        yield [_for_spreadsheet(cells.text(row, column)) for column in range(len(cells.headings))]


def _for_spreadsheet(text: str) -> str | float:
    """Spreadsheets do not know the true minus sign."""
    if "−" in text and _NUMBER.fullmatch(text):
        return float(text.replace("−", "-").replace(",", "."))
    return text
