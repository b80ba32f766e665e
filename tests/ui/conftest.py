import threading

import pytest
from driving import open_window

from tutor.ui import theme

theme.FAMILIES[:] = ["DejaVu Sans"]  # the widest font that the tutor falls back on


@pytest.fixture
def window(qtbot):
    """Open the real window on a lesson, at 1366×768. Afterwards no thread may be left running."""
    opened = []

    def make(lesson="walkthrough", **options):
        opened.append(open_window(lesson, **options))
        return opened[-1]

    yield make
    for one in opened:
        one.shut_down()
        one.deleteLater()
    qtbot.wait(1)
    assert not [thread for thread in threading.enumerate() if thread.name == "tutor-worker"]
