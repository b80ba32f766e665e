"""The patterns as a virtual table, and the keys that edit it."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QHeaderView, QLineEdit, QTableView, QWidget

from tutor.i18n import _
from tutor.lesson.classes import Indices
from tutor.lesson.data.editing import cells_set, column_names, rows_held_out
from tutor.lesson.data.labelling import Changes, classes_of
from tutor.lesson.data.table import excerpt
from tutor.lesson.model import Data
from tutor.sheet.digits import significant
from tutor.sheet.notation import dressed
from tutor.ui import theme
from tutor.ui.data.page import Page
from tutor.ui.widgets import typed_number

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
Role, Hint = Qt.ItemDataRole, QAbstractItemDelegate.EndEditHint
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_PLAIN = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_LONGEST_CODE = 12


class PatternModel(QAbstractTableModel):
    """Column 0 marks the test rows. Typing in the empty last row adds a pattern."""

    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self._page, self._rows, self._columns = page, 0, 0
        self._places: Indices | None = None
        self.refused = False
        """Whether the last cell typed was turned down."""
        self.reload()

    def reload(self) -> None:
        """Follow the document. A reset would close the cell being typed in, and lose the cursor."""
        self.shown = data = self._page.patterns
        self.names = column_names(data)
        self._classes, self._places = classes_of(data) if data.classes else ([], None)
        self._held = set(data.test_rows)
        rows, columns = len(data.inputs) + 1, len(self.names) + 1
        self._resize("_rows", rows, "Rows")
        self._resize("_columns", columns, "Columns")
        self.dataChanged.emit(self.index(0, 0), self.index(rows - 1, columns - 1))
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, columns - 1)

    def _resize(self, attribute: str, count: int, what: str) -> None:
        if (old := getattr(self, attribute)) != count:
            verb = "Insert" if count > old else "Remove"
            getattr(self, f"begin{verb}{what}")(ROOT, min(old, count), max(old, count) - 1)
            setattr(self, attribute, count)
            getattr(self, f"end{verb}{what}")()

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._rows

    def columnCount(self, parent: Index = ROOT) -> int:
        return self._columns

    def is_class(self, column: int) -> bool:
        return bool(self._classes) and column == len(self.names)

    def text(self, row: int, column: int, digits: int = 17) -> str:
        data, width = self.shown, self.shown.inputs.shape[1]
        if self._places is not None and column > width:
            return self._classes[int(self._places[row])]
        value = data.inputs[row, column - 1] if column <= width else data.targets[row, column - 1 - width]
        return dressed(significant(float(value), digits), self._page.document.lesson.display)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _PLAIN | (Qt.ItemFlag.ItemIsEditable if index.column() else Qt.ItemFlag.ItemIsUserCheckable)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, column = index.row(), index.column()
        if role == Role.TextAlignmentRole:
            return RIGHT
        if role == Role.BackgroundRole and column > self.shown.inputs.shape[1]:
            return QColor(theme.palette.tint(theme.palette.oj))
        if row >= len(self.shown.inputs) or column > len(self.names):
            return None
        if not column:
            held = Qt.CheckState.Checked if row + 1 in self._held else Qt.CheckState.Unchecked
            return held if role == Role.CheckStateRole else None
        if (
            role == Role.DisplayRole
            and self.is_class(column)
            and self.shown.targets.shape[1] <= _LONGEST_CODE
        ):
            code = " ".join("1" if value >= 0.5 else "0" for value in self.shown.targets[row])
            return f"{self.text(row, column)}  →  {code}"
        if role in (Role.DisplayRole, Role.EditRole):
            return self.text(row, column, 7 if role == Role.DisplayRole else 17)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole and section + (orientation == Qt.Orientation.Vertical):
            return RIGHT
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical:
            return str(section + 1) if section < len(self.shown.inputs) else "+"
        return excerpt("".join(self.names[section - 1 : section])) if section else _("test")

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        row, column = index.row(), index.column()
        if not column:
            held = Qt.CheckState(value) == Qt.CheckState.Checked
            return self._page.edit(
                _("Hold rows out"), lambda data: rows_held_out(data, np.array([row]), held)
            )
        self.refused = False
        if value != (self.data(index, Role.EditRole) or ""):
            self.refused = not self._page.edit(_("Edit a pattern"), partial(self._typed, row, column, value))
        return not self.refused

    def _typed(self, row: int, column: int, text: str, data: Data) -> Changes:
        return cells_set(
            data, row, column - 1, [[text] if self.is_class(column) else np.array([typed_number(text)])]
        )


class PlainTable(QTableView):
    """Rows of one height, and headers that stay quick however many cells are selected."""

    def __init__(self, model: QAbstractTableModel, name: str) -> None:
        super().__init__()
        self.setModel(model)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(theme.px(26))
        self.horizontalHeader().setDefaultSectionSize(theme.px(80))
        for header in (self.verticalHeader(), self.horizontalHeader()):
            header.setSelectionModel(
                QItemSelectionModel(model, self)
            )  # or it asks about every cell, to paint

    def selected(self, columns: bool = False) -> Indices:
        """The rows, or the columns, that have a selected cell or else the cursor."""
        here = self.currentIndex()
        spans = [
            (area.left(), area.right()) if columns else (area.top(), area.bottom())
            for area in self.selectionModel().selection().toList()
        ] or [(here.column() if columns else here.row(),) * 2]
        found = np.unique(np.concatenate([np.arange(first, last + 1) for first, last in spans]))
        return found[found >= 0]

    def widen(self, column: int, text: str) -> None:
        wanted = self.fontMetrics().horizontalAdvance(text) + theme.px(24)
        self.setColumnWidth(
            column, max(self.horizontalHeader().defaultSectionSize(), min(wanted, theme.px(260)))
        )


class PatternTable(PlainTable):
    """Enter and Tab go on to the next cell, so that a whole table can be typed without the mouse."""

    def __init__(self, model: PatternModel) -> None:
        super().__init__(model, _("Patterns"))
        self._model = model

    def finish(self) -> bool:
        editor = self.indexWidget(self.currentIndex())
        if isinstance(editor, QLineEdit):
            self.commitData(editor)
            self.closeEditor(editor, Hint.NoHint)
            return not self._model.refused
        return True

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        onward = hint in (Hint.SubmitModelCache, Hint.EditNextItem)
        if onward and self._model.refused:
            return  # the text stays, to be put right
        super().closeEditor(editor, Hint.NoHint if onward else hint)
        if onward:
            row, column = self.currentIndex().row(), self.currentIndex().column() + 1
            if column == self._model.columnCount():
                row, column = min(row + 1, self._model.rowCount() - 1), 1
            self.setCurrentIndex(self._model.index(row, column))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.state() != self.State.EditingState and self.currentIndex().column() > 0:
            self.edit(self.currentIndex())
