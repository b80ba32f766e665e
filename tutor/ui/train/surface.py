"""The error over two chosen weights, with the run's path."""

import numpy as np
import pyqtgraph as pg

from tutor.i18n import _
from tutor.lesson.classes import Indices
from tutor.lesson.fields import Floats
from tutor.lesson.names import NEXT, Name, Shape
from tutor.sheet.notation import number, symbol
from tutor.teach.results import Examiner
from tutor.teach.results.curves import Samples, weight_history, weights_of
from tutor.teach.results.maps import FARTHEST, Surface, bounded, drawable, error_surface, span
from tutor.ui import theme
from tutor.ui.document import Document
from tutor.ui.train.charts import Backdrop, Chart, WeightChoice, some_weights
from tutor.ui.train.controls import steady
from tutor.ui.train.history import BETWEEN_CURVES, extent
from tutor.ui.train.panes import Follower, Moment, Pane
from tutor.ui.widgets import column, label, row, tooltip

_BANDS = 14
_PIXELS = 400
_BETWEEN_SURFACES = 0.04


def _usual_pair(shape: Shape) -> list[Name]:
    """Two weights into the first output, where it has two."""
    into_output = [Name("W", (shape.last - 1, i, 1)) for i in shape.neurons(shape.last - 1)[-2:]]
    return into_output if len(into_output) == 2 else some_weights(shape, 2 * shape.last)[:2]


class SurfacePane(Pane):
    def __init__(self, document: Document, examiner: Examiner) -> None:
        super().__init__(document, examiner)
        palette, titles = theme.palette, (_("Across"), _("Up"))
        pair = self.recalled("pair", _usual_pair(self.lesson.shape))
        self.choices = [WeightChoice(self, title, weight) for title, weight in zip(titles, pair, strict=True)]
        for choice in self.choices:
            choice.picked.connect(self._picked)
        self.chart = Chart("", "", self.lesson.display)
        self.chart.show_key(
            [("○", palette.ink, _("start")), ("━", palette.ink, _("path")), ("●", palette.ink, _("now"))]
        )
        self.chart.setToolTip(tooltip(_("Click the path to go there. Double-click to step through it.")))
        self.chart.clicked.connect(self._seek)
        self.chart.double_clicked.connect(self._step_in)
        self.chart.entered.connect(self._step_in)
        self._backdrop = Backdrop(self.chart)
        self._whole = self.chart.curve(palette.muted, 1, dashed=True, still=True)
        self.travelled = self.chart.curve(palette.ink, 2)
        self.marks = pg.ScatterPlotItem(size=theme.px(11), pen=pg.mkPen(palette.ink, width=1.5))
        self._fills = [pg.mkBrush(palette.panel), pg.mkBrush(palette.ink)]
        self.chart.addItem(self.marks)
        self.caption = steady(label(look="muted", wrap=True))
        self.surface: Surface | None = None
        self._moment: Moment | None = None
        self._samples: Samples | None = None
        self._path: tuple[Indices, Floats] | None = None
        self._paths = Follower(self, document, self._show_path, BETWEEN_CURVES)
        self._surfaces = Follower(self, document, self._show_surface, _BETWEEN_SURFACES)
        self._surfaces.faded = [self.caption]
        choosing = (
            part
            for title, choice in zip(titles, self.choices, strict=True)
            for part in (label(title, "muted"), choice)
        )
        self.setLayout(column(row(*choosing, None), (self.chart, 1), self.caption, margin=6, spacing=4))

    @property
    def pair(self) -> list[Name]:
        return [choice.weight for choice in self.choices]

    def _picked(self) -> None:
        across, up = self.choices
        if across.weight == up.weight:  # a surface needs two, so they change places
            earlier = self.recalled("pair", _usual_pair(self.lesson.shape))
            other = across if earlier[0] == across.weight else up
            other.pick(earlier[other is across])
            return
        self.remember("pair", self.pair)
        self._samples = None
        if self._moment:
            self.follow(self._moment)

    def follow(self, moment: Moment) -> None:
        self._moment, pair = moment, self.pair
        if self._samples is None or self._samples.run is not moment.run:
            self._paths.drop()
            self._surfaces.drop()
            self._samples, self._path = weight_history(moment.run, pair), None
        self._paths.ask(extent(moment.run), self._samples.take)
        if self._path is None:
            return
        points, path = self._path
        now = bounded(np.array([weights_of(moment.machine, pair)]))
        self.travelled.setData(*np.vstack([path[points < moment.machine.done], now]).T)
        self.marks.setData(pos=np.vstack([path[:1], now]), brush=self._fills)
        spans = (
            [span(values, 0.3, least=1) for values in np.vstack([path, now]).T]
            if self._strays(now[0])
            else self._spans
        )
        self._surfaces.ask(
            (moment, spans), lambda going_on: error_surface(moment.machine, pair, spans, going_on)
        )

    def _strays(self, point: Floats) -> bool:
        """An edited weight may lie far from the path that was sampled."""
        return not all(low <= value <= high for value, (low, high) in zip(point, self._spans, strict=True))

    def _show_path(self, taken: tuple[Indices, Floats]) -> None:
        _points, path = self._path = drawable(*taken)
        self._spans = [span(values, 0.3, least=1) for values in path.T]
        self._whole.setData(*path.T)
        self.chart.name_axes(*(str(symbol(name, self.lesson.display)) for name in self.pair))
        if self._moment:
            self.follow(self._moment)

    def _show_surface(self, surface: Surface) -> None:
        self.surface, display = surface, self.lesson.display
        errors = bounded(surface.errors)
        heights = np.log(np.maximum(errors, max(errors.max() * 1e-6, 1 / FARTHEST)))
        # The root gives more of the bands to the valley, where the path runs.
        heights = np.sqrt((heights - heights.min()) / max(np.ptp(heights), 1e-12))
        bands = (_enlarged(_enlarged(heights * (_BANDS - 1e-3)).T).T).astype(np.uint8)
        colours = theme.palette.shades(np.linspace(0.02, 0.62, _BANDS), theme.palette.sigm)
        self._backdrop.cover(colours.take(bands, axis=0), surface.xs, surface.ys)
        self.chart.setRange(xRange=surface.xs[[0, -1]], yRange=surface.ys[[0, -1]], padding=0)
        lowest, highest = (
            number(float(end), display, 3) for end in (surface.errors.min(), surface.errors.max())
        )
        sentences = [
            _("The error goes from {lowest} (faintest) to {highest} (strongest).").format(
                lowest=lowest, highest=highest
            )
        ]
        if self.lesson.shape.weight_count > 2:
            sentences.append(
                _("The other weights stay as they are now, so the surface shifts as they learn.")
            )
        if surface.rows < (rows := len(self.lesson.data.training_rows)):
            sentences.append(
                _("It is estimated from {count} of {all} patterns.").format(count=surface.rows, all=rows)
            )
        self.caption.setText(" ".join(sentences))

    def _seek(self, x: float, y: float) -> None:
        if self._path:
            points, path = self._path
            distances = np.hypot(*((path - (x, y)) / np.ptp(self._spans, axis=1)).T)
            if distances.min() < 0.05:
                self.document.go(int(points[distances.argmin()]), NEXT)

    def _step_in(self) -> None:
        self.document.screen_wanted.emit("step")


def _enlarged(table: Floats) -> Floats:
    """More rows, on straight lines between the given ones."""
    places = np.linspace(0, len(table) - 1, _PIXELS)
    below = np.minimum(places.astype(int), len(table) - 2)
    return np.asarray(table[below] + np.diff(table, axis=0)[below] * (places - below)[:, None])
