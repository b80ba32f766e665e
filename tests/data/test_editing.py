import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tutor.api import train
from tutor.errors import TutorError
from tutor.lesson.data import editing, labelling
from tutor.lesson.data.editing import afresh, with_patterns
from tutor.lesson.file import load


def test_a_pixel_that_is_always_on_is_not_scaled_away():
    assert afresh([[1, 0], [1, 1]], [[0], [1]], scale=True).data.x.tolist() == [[1, 0], [1, 1]]
    assert afresh([[1, 0], [1, 4]], [[0], [1]], scale=True).data.x.tolist() == [[0, 0], [0, 1]]


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["add", "name", "remove", "hold", "code"]),
            st.integers(0, 9),
            st.sampled_from("abcde"),
        )
    )
)
def test_each_row_keeps_its_class_and_its_test_mark_through_any_edits(edits):
    lesson, rows = afresh([[0]], [[1]], classes=("a",)), [[0, "a", False]]
    for number, (what, at, name) in enumerate(edits, 1):
        data, at = lesson.data, at % len(rows)
        trained = sum(not held for _input, _name, held in rows[:at] + rows[at + 1 :])
        if what == "add":
            changes = editing.example_added(data, np.array([number]), name)
            rows.append([number, name, False])
        elif what == "name":
            changes, rows[at][1] = labelling.named(data, at, [f" {name} "]), name
        elif what == "remove" and trained:
            changes = editing.rows_removed(data, np.array([at]))
            del rows[at]
        elif what == "hold" and trained:
            changes, rows[at][2] = editing.rows_held_out(data, np.array([at]), True), True
        else:
            changes = labelling.recoded(data, "binary" if at % 2 else "one_hot")
        lesson = with_patterns(lesson, changes)
        data = lesson.data
        places = [
            int("".join(f"{bit:g}" for bit in code), 2) if data.coding == "binary" else code.index(1)
            for code in data.targets.tolist()
        ]
        assert [
            [data.inputs[n, 0], data.classes[p], n + 1 in data.test_rows] for n, p in enumerate(places)
        ] == rows
        assert sorted(data.classes) == sorted({name for _input, name, _held in rows})


def test_the_tutors_own_network_grows_with_the_patterns_and_learns_them():
    lesson = afresh([[0, 0]], [[1]], classes=("in",))
    for turn in np.linspace(0, 6, 12):
        for name, reach in (("in", 0.3), ("out", 0.9)):
            point = reach * np.array([np.cos(turn), np.sin(turn)])
            lesson = with_patterns(lesson, editing.example_added(lesson.data, point, name))
    assert lesson.network.layers == (2, 8, 2)
    assert train(lesson).outcome == "converged"


def test_unnamed_classes_keep_their_one_output_and_their_weights():
    xor = load("xor")
    longer = with_patterns(xor, editing.example_added(xor.data, np.array([0.5, 0.5]), "1"))
    named = with_patterns(longer, labelling.class_renamed(longer.data, "1", "odd"))
    assert named.data.targets.ravel().tolist() == [0, 1, 1, 0, 1]
    assert (named.data.classes, named.network) == (("0", "odd"), xor.network)


def test_numbers_become_classes_and_a_binary_code_loses_its_softmax():
    lesson = afresh([[1], [2], [3]], [[7], [2.5], [7]])
    lesson = with_patterns(lesson, labelling.recoded(lesson.data, "one_hot"))
    assert (lesson.data.classes, lesson.data.targets.tolist()) == (("2.5", "7"), [[0, 1], [1, 0], [0, 1]])
    lesson = lesson.changed(network={"activations": ["tanh", "softmax"]}, training={"loss": "cross_entropy"})
    assert with_patterns(lesson, labelling.recoded(lesson.data, "binary")).network.activations == (
        "tanh",
        "sigmoid",
    )


@pytest.mark.parametrize(
    "text", ["0.5\t1\n2\t3", "0,5;1\r\n\r\n2;3\r\n", "0.5, 1\n2, 3", "0,5  1\n2  3", "\ufeff0.5,1\n2,3"]
)
def test_pasted_cells_read_the_same_however_they_are_parted(text):
    changes = editing.grid_pasted(load("xor").data, 0, 0, editing.pasted_grid(text))
    assert changes["inputs"][:2].tolist() == [[0.5, 1], [2, 3]]


@pytest.mark.parametrize(
    ("text", "cause"), [("1\t2\n3\t", "missing"), ("1\tinf", "not a number"), ("1\t2\t3\t4", "wider")]
)
def test_faulty_cells_are_refused(text, cause):
    with pytest.raises(TutorError, match=cause):
        editing.grid_pasted(load("xor").data, 0, 0, editing.pasted_grid(text))
