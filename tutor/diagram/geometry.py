"""Where a network's neurons and link labels go. It depends on the shape and the room alone, so nothing jumps."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from tutor.diagram.shapes import Point, Rect
from tutor.lesson.names import Name, Shape

HEADING = 36
PILL = 20
PILL_WIDTH = 84
SIDE = 64  # for the inputs and the targets
_MOST_LABELLED_LINKS = 12
_ALONG = (0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.19, 0.81, 0.13, 0.87)


@dataclass(frozen=True)
class Column:
    """A layer. `detail` is `full` (net, oj and sigm), `line` (one value each) or `grid` (a pixel each)."""

    detail: str
    x: float
    real: range
    bias: Rect | None
    area: Rect
    """All of the real neurons."""
    across: int
    neuron_size: Point

    @property
    def down(self) -> int:
        return math.ceil(len(self.real) / self.across)

    def neuron(self, j: int) -> Rect:
        if self.bias and j == 1:
            return self.bias
        row, column = divmod(j - self.real.start, self.across)
        x = self.area.left + (column + 0.5) * self.area.width / self.across
        y = self.area.top + (row + 0.5) * self.area.height / self.down
        return Rect.around(x, y - (PILL / 2 if self.detail == "full" else 0), *self.neuron_size)

    def error_pill(self, j: int) -> Rect:
        return Rect.around(self.x, self.neuron(j).bottom + PILL / 2 + 3, PILL_WIDTH + 8, PILL)


class Geometry:
    def __init__(self, shape: Shape, glyph: tuple[int, ...], width: float, height: float) -> None:
        self.shape, self.bounds = shape, Rect(0, 0, width, height)
        margin = min(max(SIDE + 62, width * (0.3 if shape.last == 2 else 0.17)), width / 3)
        if shape.last > 3:
            margin = min(margin, SIDE + 58)
        self.pitch = (width - 2 * margin) / (shape.last - 1)
        self.columns = {
            l: self._column(l, margin + (l - 1) * self.pitch, glyph if l == 1 else (), height)
            for l in range(1, shape.last + 1)
        }
        self.taken = list(self._bodies())
        self.spots: dict[Name, Point] = {}
        """Where each link's label stands, in layers that have room for them all."""
        self.two_rows: set[int] = set()
        """The layers that also have room for a DW under each weight."""
        for l in range(1, shape.last):
            self._reserve_labels(l)

    def _column(self, l: int, x: float, glyph: Sequence[int], height: float) -> Column:
        real, biased = self.shape.real(l), self.shape.has_bias(l)
        room, count = max(40, height - HEADING - 8), len(real)
        if (room - 40 * biased) / count >= 70 and self.pitch >= 112:
            detail, across, head = "full", 1, biased * min(84, max(40, (room - 110 * count) / 2))
            step = min(142, (room - head) / count)
            side = min(84, step - PILL - 8, self.pitch - 40)
            block, size = (side, step * count), (max(side, 76), side)
        elif (room - 34 * biased) / count >= 19 and self.pitch >= 160 and not glyph:
            detail, across, head = "line", 1, 34 * biased
            step = min(52, (room - head) / count)
            block, size = (116, step * count), (116, min(26, step - 2))
        else:
            detail, head = "grid", biased * min(44, self.pitch)
            wide, tall = max(2, min(150, self.pitch * 0.55)), max(8, room - head - 2.4 * PILL)
            across = glyph[0] if glyph else max(1, min(count, int(math.sqrt(count * wide / tall))))
            if not glyph and tall / count >= 9:
                across = 1
            down = math.ceil(count / across)
            side = min(26, wide / across, tall / down)
            block, size = (side * across, side * down), (side, side)
        top = HEADING + (room - head - block[1] - 2.4 * PILL * (detail == "grid")) / 2
        diameter = max(2, min(46, head - 8))
        bias = Rect.around(x, top + head / 2 - 2, diameter, diameter) if biased else None
        area = Rect(x - block[0] / 2, top + head, x + block[0] / 2, top + head + block[1])
        return Column(detail, x, real, bias, area, across, size)

    def _bodies(self) -> Iterator[Rect]:
        yield Rect(0, 0, self.bounds.right, HEADING - 6)
        for column in self.columns.values():
            if column.bias:
                yield column.bias
            if column.detail == "grid":
                yield column.area
                continue
            for j in column.real:
                yield column.neuron(j)
                if column.detail == "full":
                    yield column.error_pill(j)

    def ends(self, link: Name) -> tuple[Point, Point]:
        """A link from the sender's edge to the receiver's."""
        l, i, j = link.at
        sender, receiver = self.columns[l].neuron(i), self.columns[l + 1].neuron(j)
        return _edge(sender, receiver), _edge(receiver, sender)

    def free(self, rect: Rect, taken: Iterable[Rect]) -> bool:
        return self.bounds.holds(rect) and not any(map(rect.grown(1).meets, taken))

    def find_spot(
        self,
        link: Name,
        width: float,
        rows: int,
        taken: Sequence[Rect],
        avoid: Sequence[tuple[Point, Point]] = (),
    ) -> Point | None:
        """A free place on a link, crossed by as few of the lines in `avoid` as can be."""
        (x1, y1), (x2, y2) = self.ends(link)
        spots = [(x1 + (x2 - x1) * along, y1 + (y2 - y1) * along) for along in _ALONG]
        if avoid:
            spots.sort(
                key=lambda spot: sum(_crosses(line, label_room(spot, width * 0.7, 1)) for line in avoid)
            )
        return next((spot for spot in spots if self.free(label_room(spot, width, rows), taken)), None)

    def _reserve_labels(self, l: int) -> None:
        rows, columns = self.shape.tables[l - 1]
        if rows * columns > _MOST_LABELLED_LINKS or "grid" in (
            self.columns[l].detail,
            self.columns[l + 1].detail,
        ):
            return
        lines = {link: self.ends(link) for link in self.shape.links(l)}
        for stacked in (2, 1):
            taken, spots = list(self.taken), {}
            for link in lines:
                others = [line for other, line in lines.items() if other != link]
                if (spot := self.find_spot(link, PILL_WIDTH, stacked, taken, others)) is None:
                    break
                spots[link] = spot
                taken.append(label_room(spot, PILL_WIDTH, stacked))
            else:
                self.taken, self.spots = taken, self.spots | spots
                self.two_rows |= {l} if stacked == 2 else set()
                return


def label_room(spot: Point, width: float, rows: int) -> Rect:
    x, y = spot
    return Rect(x - width / 2, y - PILL / 2, x + width / 2, y + PILL / 2 + (rows - 1) * (PILL + 1))


def _edge(body: Rect, towards: Rect) -> Point:
    """Where a link leaves a circle or a pill: from the centre of the rounded end that faces the other."""
    radius = min(body.width, body.height) / 2
    x = body.x + math.copysign(body.width / 2 - radius, towards.x - body.x)
    angle = math.atan2(towards.y - body.y, towards.x - x)
    return x + radius * math.cos(angle), body.y + radius * math.sin(angle)


def _crosses(line: tuple[Point, Point], rect: Rect) -> bool:
    (x1, y1), (x2, y2) = line
    heights = [y1 + (y2 - y1) * (x - x1) / ((x2 - x1) or 1) for x in (rect.left, rect.right)]
    return min(heights) < rect.bottom and max(heights) > rect.top


geometry = lru_cache(maxsize=16)(Geometry)
