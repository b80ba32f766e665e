"""A sweep's results as coloured tiles."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QResizeEvent, qGray
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from tutor.diagram.palette import mix
from tutor.engine.sweep import Summary, Sweep
from tutor.i18n import _
from tutor.lesson.model import Display
from tutor.sheet.sweeps import SUMMARY_COLUMNS, Column, columns_for, setting_text
from tutor.ui import theme
from tutor.ui.data.cells import RIGHT, Index, Role
from tutor.ui.experiment.grids import Grid
from tutor.ui.theme import px
from tutor.ui.widgets import tooltip

_MIDDLE_GREY = 122


class HeatMap(Grid):
    """The first setting that varies goes across, and the others down. A stronger colour is better."""

    def __init__(self) -> None:
        self._across: list[dict[Column, Any]] = []
        self._down: list[dict[Column, Any]] = []
        super().__init__(_("Heat map"))
        self.setItemDelegate(_Tile(self))
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionsClickable(False)
        self.verticalHeader().setDefaultAlignment(RIGHT)

    def show_results(
        self, sweep: Sweep, summaries: Sequence[Summary], measure: Column, display: Display
    ) -> None:
        self._sweep, self._measure, self._display = sweep, measure, display
        self._summaries: dict[tuple[Any, ...], Summary] = {summary[:3]: summary for summary in summaries}
        settings = dict(zip(SUMMARY_COLUMNS, (sweep.rates, sweep.momenta, sweep.sizes), strict=False))
        self._first = {column: values[0] for column, values in settings.items()}
        across, *rest = sorted(settings, key=lambda column: len(settings[column]) == 1)
        down = [column for column in rest[::-1] if len(settings[column]) > 1] or rest[:1]
        self.axes = _(across.title), " · ".join(_(column.title) for column in down)
        self._across = [{across: value} for value in settings[across]]
        self._down = [
            dict(zip(down, values, strict=True)) for values in product(*map(settings.__getitem__, down))
        ]
        merits = [merit for summary in summaries if (merit := self._merit(summary)) is not None]
        self._range = (0, 1) if measure.key == "share" else (min(merits, default=0), max(merits, default=0))
        self._reshape(len(self._down), len(self._across))
        self._fit()

    def _merit(self, summary: Summary) -> float | None:
        """Epochs and errors span powers of ten, and less is better."""
        value: float | None = getattr(summary, self._measure.key)
        if value is None or self._measure.key == "share":
            return value
        return -math.log(value + (1e-12 if "error" in self._measure.key else 1))

    def strength(self, summary: Summary) -> float | None:
        (low, high), merit = self._range, self._merit(summary)
        return None if merit is None else 0.08 + 0.92 * ((merit - low) / (high - low) if high > low else 0.5)

    def _fit(self) -> None:
        room, (rows, columns) = self.viewport().size(), self._cells.size
        self.horizontalHeader().setDefaultSectionSize(max(px(72), room.width() // max(1, columns)))
        self.verticalHeader().setDefaultSectionSize(max(px(24), room.height() // max(1, rows)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def row_at(self, index: Index) -> Summary | None:
        setting = self._first | self._across[index.column()] | self._down[index.row()]
        return self._summaries.get(tuple(setting.values()))

    def cell(self, index: Index, role: int) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole) or not (summary := self.row_at(index)):
            return None
        if role == Role.DisplayRole:
            return self._measure.text(summary, self._display)
        lines = [
            f"{_(c.title)}: {c.text(summary, self._display)}"
            for c in columns_for(self._sweep, SUMMARY_COLUMNS)
        ]
        return "<br>".join(map(tooltip, lines))

    def failures(self, summary: Summary) -> str:
        if self._measure.key == "share" or summary.converged == summary.runs:
            return ""
        return _("{failed} of {runs} failed").format(
            failed=summary.runs - summary.converged, runs=summary.runs
        )

    def heading(self, section: int, across: bool, role: int) -> Any:
        if role != Role.DisplayRole:
            return None
        values = (self._across if across else self._down)[section].values()
        return " · ".join(setting_text(value, self._display) for value in values)


class _Tile(QStyledItemDelegate):
    """Failed runs are counted under the value, or marked in the corner where there is no room."""

    def __init__(self, heat: HeatMap) -> None:
        super().__init__(heat)
        self._heat = heat

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        palette, area = theme.palette, QRectF(option.rect).adjusted(1, 1, -1, -1)
        summary = self._heat.row_at(index)
        strength = self._heat.strength(summary) if summary else None
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        fill = QColor(palette.hover if strength is None else mix(palette.panel, palette.net, strength))
        painter.setBrush(fill)
        painter.drawRoundedRect(area, 4, 4)
        if summary:
            dark, light = sorted(map(QColor, (palette.ink, palette.panel)), key=QColor.lightness)
            ink = light if qGray(fill.rgb()) < _MIDDLE_GREY else dark
            self._write(painter, area, ink, index.data(), self._heat.failures(summary))
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(QColor(palette.ink), 2))
            painter.drawRoundedRect(area.adjusted(1, 1, -1, -1), 4, 4)
        painter.restore()

    def _write(self, painter: QPainter, area: QRectF, ink: QColor, value: str, failures: str) -> None:
        painter.setPen(ink)
        painter.setFont(theme.font(px(11)))
        if (
            failures
            and area.height() >= px(38)
            and painter.fontMetrics().horizontalAdvance(failures) < area.width()
        ):
            painter.drawText(area.translated(0, px(9)), Qt.AlignmentFlag.AlignCenter, failures)
            area = area.translated(0, -px(7))
        elif failures:
            corner = area.topRight()
            painter.setBrush(ink)
            painter.drawPolygon([corner + QPointF(x, y) for x, y in ((-2, 2), (-px(9), 2), (-2, px(9)))])
        painter.setFont(theme.font(px(13), bold=True))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, value)
