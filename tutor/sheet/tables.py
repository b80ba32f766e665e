"""A layer's weights as the walkthrough prints them: a row for each sender, a column for each receiver."""

from tutor.lesson.names import Name, Shape

NO_LINK = "—"


def link_grid(shape: Shape, l: int, kind: str = "W") -> list[list[Name | None]]:
    """None stands where a link would end at a bias neuron."""
    return [
        [None if shape.is_bias(l + 1, j) else Name(kind, (l, i, j)) for j in shape.neurons(l + 1)]
        for i in shape.neurons(l)
    ]
