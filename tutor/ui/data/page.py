"""What the pattern editor's pages share."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QScrollArea, QSpinBox, QWidget

from tutor.errors import TutorError
from tutor.i18n import _
from tutor.lesson.data.editing import with_patterns
from tutor.lesson.data.labelling import Changes
from tutor.lesson.model import Data, Lesson
from tutor.ui.document import Document
from tutor.ui.theme import px
from tutor.ui.widgets import Item, View, button, column

LARGE = 100_000  # cells; each step of undo holds a copy of them all, so more than this share one step


class Page(View):
    """One way to edit the patterns. Every edit goes straight to the document."""

    said = Signal(str, bool)
    """A message to show in the dialog, and whether it is an error."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, ("lesson_changed",))
        self._edits_of_large_data = object()

    @property
    def patterns(self) -> Data:
        return self.document.lesson.data

    def finish(self) -> bool:
        """Take in whatever is half typed. False if it is refused."""
        return True

    def action(self, text: str, pressed: Callable[[], object], look: str = "", tip: str = "") -> QPushButton:
        """A click leaves the focus where it is, so what is being typed is taken in first."""
        return button(text, lambda: self.finish() and pressed(), look, tip)

    def edit(self, label: str, changes: Callable[[Data], Changes], gesture: object = None) -> bool:
        if self.patterns.inputs.size + self.patterns.targets.size > LARGE:
            gesture = self._edits_of_large_data
        return self._change(label, lambda lesson: with_patterns(lesson, changes(lesson.data)), gesture)

    def start_again(self, fresh: Callable[[], Lesson]) -> bool:
        """Other patterns, with their own network. Only a lesson in the user's own file keeps its words."""
        keys = ("display", "title", "about") if self.document.path else ("display",)
        return self._change(
            _("Replace the patterns"), lambda old: fresh().changed(**{key: getattr(old, key) for key in keys})
        )

    def _change(self, label: str, edit: Callable[[Lesson], Lesson], gesture: object = None) -> bool:
        try:
            lesson = edit(self.document.lesson)
        except TutorError as error:
            self.refresh()
            self.said.emit(
                sentence(error.cause if error.place.startswith(("data.", "network.")) else error), True
            )
            return False
        self.said.emit("", False)
        return self.document.change(label, lambda _old: lesson, gesture)


def sentence(message: object) -> str:
    text = str(message)
    return text[:1].upper() + text[1:]


def side_panel(*items: Item, width: int = 220) -> QScrollArea:
    """A column of controls that scrolls where the window is too low for it."""
    inner, area = QWidget(), QScrollArea()
    inner.setProperty("look", "plain")
    inner.setLayout(column(*items, spacing=6))
    area.setWidget(inner)
    area.setWidgetResizable(True)
    area.setFocusPolicy(inner.focusPolicy())
    area.setFixedWidth(max(px(width), inner.minimumSizeHint().width() + 10))
    return area


def counter(name: str, low: int, high: int, changed: Callable[[int], Any]) -> QSpinBox:
    """`changed` is called for a finished number, and not for each digit."""
    box = QSpinBox()
    box.setAccessibleName(name)
    box.setRange(low, high)
    box.setKeyboardTracking(False)
    box.valueChanged.connect(changed)
    return box


def show_count(box: QSpinBox, value: int) -> None:
    box.blockSignals(True)
    box.setValue(value)
    box.blockSignals(False)


def share_counter(changed: Callable[[int], Any]) -> QSpinBox:
    box = counter(_("Held out for testing"), 0, 95, changed)
    box.setSuffix("%")
    box.setSingleStep(5)
    return box


def codings() -> dict[str, str]:
    return {"one_hot": _("classes, an output for each"), "binary": _("classes, as a binary code")}
