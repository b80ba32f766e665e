"""The Practise screen: work values out step by step, or have a calculation or a class's folder marked."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout

from tutor.i18n import N_, _
from tutor.ui.document import Document
from tutor.ui.practise.drill import Drill
from tutor.ui.practise.papers import Papers
from tutor.ui.practise.state import state_of
from tutor.ui.practise.work import Work
from tutor.ui.widgets import STRETCH, Screen, button, column, row

_PANES: dict[str, tuple[str, type[Drill | Work | Papers]]] = {
    "drill": (N_("Step by step"), Drill),
    "work": (N_("Mark my work"), Work),
    "papers": (N_("Mark a class"), Papers),
}


class PractiseScreen(Screen):
    has_transport = False

    def __init__(self, document: Document) -> None:
        super().__init__(document, ())
        self.panes: dict[str, Drill | Work | Papers] = {}
        self._tabs = {
            key: button(_(title), partial(self.show_pane, key), "quiet")
            for key, (title, _c) in _PANES.items()
        }
        for tab in self._tabs.values():
            tab.setCheckable(True)
        self._choices, self._tools, self._stage = (
            row(*self._tabs.values(), STRETCH, spacing=2),
            row(),
            column(),
        )
        self._top = row((self._choices, 1), self._tools)
        self.setLayout(column(self._top, (self._stage, 1), margin=12, spacing=10))
        self.show_pane(state_of(document).pane)

    @property
    def pane(self) -> Drill | Work | Papers:
        return self.panes[state_of(self.document).pane]

    def show_pane(self, key: str) -> None:
        """A pane is built when it is first shown."""
        state_of(self.document).pane = key
        if key not in self.panes:
            pane = self.panes[key] = _PANES[key][1](self.document)
            self._tools.addWidget(pane.tools)
            self._stage.addWidget(pane)
        for other, pane in sorted(self.panes.items(), key=lambda item: item[0] == key):
            pane.tools.setVisible(other == key)
            pane.setVisible(other == key)
        for other, tab in self._tabs.items():
            tab.setChecked(other == key)
        self._fit_top_row()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_top_row()

    def _fit_top_row(self) -> None:
        """The tools go under the tabs where both do not fit side by side."""
        needed = self._choices.sizeHint().width() + self.pane.tools.sizeHint().width()
        beside = needed < self.window().width() * 0.95
        self._top.setDirection(
            QBoxLayout.Direction.LeftToRight if beside else QBoxLayout.Direction.TopToBottom
        )
