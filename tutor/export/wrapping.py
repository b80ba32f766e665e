"""An equation cut into rows that fit the page."""

from collections.abc import Callable, Iterator

from tutor.export.blocks import Equation
from tutor.sheet.lines import Group, Line, words
from tutor.sheet.notation import Word

Width = Callable[[Word], float]
Row = list[Line]
EQUALS = Word(" = ")
BLANK = Word("", kind="blank")
BREAKS = (" + ", " − ", " · ", " / ")
_HOLE = Word("", kind="hole")
_BLANK_SHARE = 0.42  # of a row: the least that numbers and a result can be written in


def characters(word: Word) -> float:
    return len(word.text) + 0.7 * max(len(word.sub), len(word.sup))


def opened(group: Group) -> Row:
    """A group's parts with its own signs round and between them."""
    if group.op == "**" and isinstance(base := group.parts[0], Word) and base.sup:
        return [Group("()", (base,)), Word("²")]  # or the square would run into the layer's index
    parts = iter(group.parts)
    outline = words(Group(group.op, (_HOLE,) * len(group.parts)))
    return [next(parts) if word is _HOLE else word for word in outline]


def stacked(fraction: Group) -> list[Line]:
    """Numerator and denominator, which need no brackets above and below a bar."""
    return [p.parts[0] if isinstance(p, Group) and p.op == "()" else p for p in fraction.parts]


def width_of(line: Line, width: Width) -> float:
    if isinstance(line, Word):
        return width(line)
    if line.op == "/":
        return max(width_of(part, width) for part in stacked(line)) + width(Word(" "))
    return sum(width_of(part, width) for part in opened(line))


def rows(equation: Equation, room: float, width: Width = characters) -> list[Row]:
    """What follows the label, which takes its part of `room`. Each row starts with = or with a sign."""
    room -= width(equation.label)

    def wide(row: Row) -> float:
        return sum(room * _BLANK_SHARE if part is BLANK else width_of(part, width) for part in row)

    def pieces(line: Line) -> Iterator[Line]:
        if isinstance(line, Word) or width_of(line, width) <= room * 0.88:
            yield line
        else:
            yield from (piece for part in opened(line) for piece in pieces(part))

    sides: list[Row] = [[EQUALS, side] for side in equation.sides]
    if equation.asks:
        sides.append([EQUALS, BLANK])
    if equation.verdict:
        sides[-1].append(Word(f" {equation.verdict}"))
    whole = [part for side in sides for part in side]
    if wide(whole) <= room:
        return [whole]
    found: list[Row] = []
    for side in sides:
        terms: list[Row] = [[]]
        for piece in side if wide(side) <= room else (piece for part in side for piece in pieces(part)):
            if isinstance(piece, Word) and piece.text in BREAKS:
                terms.append([])
            terms[-1].append(piece)
        for term in terms:
            may_follow = found and (term is not terms[0] or side is sides[-1])
            if may_follow and wide(found[-1] + term) <= room:
                found[-1] += term
            else:
                found.append(list(term))
    return found
