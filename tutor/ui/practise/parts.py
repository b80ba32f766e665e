"""Widgets that the three panes share: a table of plain text, and a mark's explanation."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QGridLayout,
    QHeaderView,
    QLabel,
    QScrollArea,
    QTableView,
    QWidget,
)

from tutor.teach.marking.explain import Explanation
from tutor.ui import theme
from tutor.ui.theme import px
from tutor.ui.widgets import STRETCH, column, empty, label, tooltip

Index = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()


class Cell(NamedTuple):
    text: str
    colour: str = ""
    bold: bool = False
    right: bool = False


def verdict_colour(verdict: str) -> str:
    palette = theme.palette
    colours = {"right": palette.oj, "carried": palette.oj, "imprecise": palette.sigm, "wrong": palette.wrong}
    return colours.get(verdict, palette.muted)


def tint(text: QLabel, colour: str) -> None:
    if text.styleSheet() != (style := f"color: {colour}"):
        text.setStyleSheet(style)


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.count, self.headings = 0, list[str]()
        self.cells: Callable[[int], Sequence[Cell]] = lambda row: ()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else self.count

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        named = orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return self.headings[section] if named else None

    def data(self, index: Index, role: int = 0) -> Any:
        give = _ROLES.get(role)
        return give(self.cells(index.row())[index.column()]) if give else None


_ROLES: dict[int, Callable[[Cell], object]] = {
    Qt.ItemDataRole.DisplayRole: lambda cell: cell.text,
    Qt.ItemDataRole.ToolTipRole: lambda cell: tooltip(cell.text) if len(cell.text) > 16 else None,
    Qt.ItemDataRole.ForegroundRole: lambda cell: QColor(cell.colour or theme.palette.ink),
    Qt.ItemDataRole.FontRole: lambda cell: theme.font(px(13), True) if cell.bold else None,
    Qt.ItemDataRole.TextAlignmentRole: lambda cell: (
        Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter if cell.right else None
    ),
}


class Table(QTableView):
    """Its rows are worked out as they come into view. Its last column takes the spare width."""

    picked = Signal(int)
    opened = Signal(int)

    def __init__(self, name: str, headed: bool = False) -> None:
        super().__init__()
        self._rows = _Rows(self)
        self.setModel(self._rows)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setMinimumSize(px(120), px(60))
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(px(24))
        self.horizontalHeader().setVisible(headed)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setResizeContentsPrecision(0)  # by the rows in view
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.selectionModel().currentRowChanged.connect(lambda index: self.picked.emit(index.row()))
        self.doubleClicked.connect(lambda index: self.opened.emit(index.row()))

    def fill(self, headings: list[str], count: int, cells: Callable[[int], Sequence[Cell]]) -> None:
        scrolled = self.verticalScrollBar().value()
        self._rows.beginResetModel()
        self._rows.headings, self._rows.count, self._rows.cells = headings, count, cache(cells)
        self._rows.endResetModel()
        self.verticalScrollBar().setValue(scrolled)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.opened.emit(self.currentIndex().row())
        else:
            super().keyPressEvent(event)


class Words(QScrollArea):
    """A title, a paragraph and a few captioned lines. It scrolls where they do not fit."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.title, self.advice = label("", "title", wrap=True), label("", wrap=True)
        self.advice.setFont(theme.font(px(14)))
        self._grid, page = QGridLayout(), QWidget()
        self._grid.setHorizontalSpacing(px(14))
        self._grid.setVerticalSpacing(px(4))
        self._grid.setColumnStretch(1, 1)
        page.setProperty("look", "plain")
        page.setLayout(column(self.title, self.advice, self._grid, STRETCH, margin=4, spacing=6))
        self.setWidget(page)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAutoFillBackground(False)

    def say(self, explanation: Explanation, colour: str = "") -> None:
        self.title.setText(explanation.title)
        tint(self.title, colour or theme.palette.ink)
        self.advice.setText(explanation.advice)
        self.advice.setVisible(bool(explanation.advice))
        empty(self._grid)
        for at, (caption, line) in enumerate(explanation.sums):
            for across, text in enumerate((label(caption, "muted"), label(line, wrap=True))):
                text.setFont(theme.font(px(16), bold=bool(across)))
                self._grid.addWidget(text, at, across, Qt.AlignmentFlag.AlignTop)
        lines = (f"{caption}: {line}." for caption, line in explanation.sums)
        self.setAccessibleDescription(" ".join([explanation.title, explanation.advice, *lines]))
